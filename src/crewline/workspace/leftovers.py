"""Tells what tools leave behind from work, in projects that forgot to ignore it."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath

CACHES = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store", ".coverage")
"""As ignore patterns."""

_ANYWHERE = ("node_modules", ".venv", ".tox", ".nox", ".eggs", ".hypothesis", ".pnpm-store")
# A file by which a folder of any name says that a tool made it.
_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG")
# Common words, so they count only beside the manifest of a tool that makes them.
_BESIDE = {"target": ("Cargo.toml", "pom.xml"), "vendor": ("composer.json",), ".gradle": ("gradlew",)}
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
    """For a folder with no tracked file."""
    return (
        folder.name in _ANYWHERE
        or any((root / folder / mark).is_file() for mark in _MARKS)
        or any((root / folder.parent / name).is_file() for name in _BESIDE.get(folder.name, ()))
    )


def is_own_metadata(root: Path, file: PurePosixPath) -> bool:
    """Source packages track their egg-info, and each install rewrites it. One among fixtures is work."""
    return file.parent.suffix == ".egg-info" and any(
        (root / above / name).is_file()
        for above in file.parents[1:3]
        if above == file.parents[1] or file.parents[1].name in ("src", "lib")
        for name in _PYTHON_MANIFESTS
    )


def is_unwanted_lock(file: PurePosixPath, tracked: Collection[str]) -> bool:
    """For a new file. A project that has committed a manifest with no lock file has chosen so."""
    return file.name in _MANIFEST_OF and str(file.with_name(_MANIFEST_OF[file.name])) in tracked
