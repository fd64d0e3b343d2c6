"""Copies the hidden tests into the journal, so that a run is not affected by later edits of them."""

import base64
import json
import re
from collections import Counter
from pathlib import Path, PurePosixPath

from crewline.crew.load import load_settings
from crewline.model.errors import BadInput
from crewline.model.settings import Settings
from crewline.proof.layout import is_test_module
from crewline.runs.project import Project

_LARGEST = 50_000_000
_SKIPPED = {".git", "__pycache__", ".pytest_cache", "node_modules", ".venv"}


def freeze_hidden_tests(project: Project, base: str, settings: Settings, package: str = "") -> str | None:
    """Store the hidden tests, and return their blob. None if the settings name none."""
    if not settings.hidden_tests:
        return None
    root = project.repo.root.resolve()
    folder = (root / Path(settings.hidden_tests).expanduser()).resolve()
    if folder.is_relative_to(root) or root.is_relative_to(folder):
        raise BadInput(
            f"hidden_tests: {folder} overlaps the repository, so agents could read it. Move it outside."
        )
    if not settings.test_gates:
        raise BadInput("hidden_tests: there is no test gate to run them. Add one to `gates`.")
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    files = {name: path for name, path in found.items() if _SKIPPED.isdisjoint(name.parts)}
    if not files:
        raise BadInput(
            f"hidden_tests: {folder} is not a folder, or is empty. Check the path in the settings."
        )
    if sum(path.stat().st_size for path in files.values()) > _LARGEST:
        raise BadInput(f"hidden_tests: {folder} is larger than the limit of {_LARGEST // 1_000_000} MB.")
    if package and settings.hidden_tests == load_settings(project.repo.root).hidden_tests:
        package = ""  # the setting comes from the root, so the folder mirrors the whole repository
    tracked = [entry.path for entry in project.repo.entries(base, *filter(None, [package]))]
    place = _place(tracked, files, package)
    content = {
        (place / name).as_posix(): base64.b64encode(path.read_bytes()).decode()
        for name, path in files.items()
    }
    return project.journal.put(json.dumps(content))


def _place(tracked: list[str], hidden: dict[Path, Path], package: str) -> Path:
    """Where in the repository the hidden tests go.

    Their folder mirrors the repository or package, unless test files are directly in it. Then it goes where
    most visible tests of that language are.
    """
    suffixes = {name.suffix for name in hidden if len(name.parts) == 1 and is_test_module(name.name)}
    texts = (file.read_text(errors="replace") for file in hidden.values() if file.suffix == ".go")
    test_folders = Counter(
        PurePosixPath(path).parent
        for path in tracked
        if is_test_module(path) and PurePosixPath(path).suffix in suffixes
    )
    # Go's tests must be in their own package, which is most often named after its folder or is at the top.
    go_packages = {word for text in texts for word in re.findall(r"(?m)^package (\w+?)(?:_test)?\s*$", text)}
    best = max(
        test_folders,
        key=lambda folder: (
            folder.name in go_packages,
            bool(go_packages) and not folder.name,
            test_folders[folder],
        ),
        default="",
    )
    return Path(best or package)
