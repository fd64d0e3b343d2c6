"""Recognises files that tools leave behind, which are no part of a change even if .gitignore misses them."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

CACHES = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store", ".coverage")
"""Patterns that every workspace ignores."""

_TOOL_FOLDERS = ("node_modules", ".venv", ".tox", ".nox", ".eggs", ".hypothesis", ".pnpm-store")
# A folder of any name that contains one of these files was made by a tool.
_MARKER_FILES = ("pyvenv.cfg", "CACHEDIR.TAG")
# These names are common words, so they count only beside the manifest of a tool that makes them.
_TOOL_FOLDERS_BESIDE = {
    "target": ("Cargo.toml", "pom.xml"),
    "vendor": ("composer.json",),
    ".gradle": ("gradlew",),
}
_MANIFEST_OF = {
    "Cargo.lock": "Cargo.toml",
    "composer.lock": "composer.json",
    "package-lock.json": "package.json",
    "pnpm-lock.yaml": "package.json",
    "poetry.lock": "pyproject.toml",
    "uv.lock": "pyproject.toml",
    "yarn.lock": "package.json",
}
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")


def is_tool_folder(root: Path, folder: PurePosixPath) -> bool:
    """Whether a tool made this folder. Ask only about a folder with no tracked file."""
    return (
        folder.name in _TOOL_FOLDERS
        or any((root / folder / mark).is_file() for mark in _MARKER_FILES)
        or any((root / folder.parent / name).is_file() for name in _TOOL_FOLDERS_BESIDE.get(folder.name, ()))
    )


def is_own_metadata(root: Path, file: PurePosixPath) -> bool:
    """Whether the file is in the project's own egg-info, which every install rewrites.

    Some projects track that folder. An egg-info elsewhere, such as among fixtures, is part of the work.
    """
    if file.parent.suffix != ".egg-info":
        return False
    beside = file.parents[1]
    projects = [beside, beside.parent] if beside.name in ("src", "lib") else [beside]
    return any((root / project / name).is_file() for project in projects for name in _PYTHON_MANIFESTS)


def is_unwanted_lock(file: PurePosixPath, tracked: Collection[str]) -> bool:
    """Whether a new file is a lock file for a manifest that the project chose to commit without one."""
    return file.name in _MANIFEST_OF and str(file.with_name(_MANIFEST_OF[file.name])) in tracked
