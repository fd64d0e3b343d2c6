"""Takes the run's own copy of the hidden tests."""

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
    if not settings.hidden_tests:
        return None
    root = project.repo.root.resolve()
    folder = (root / Path(settings.hidden_tests).expanduser()).resolve()
    if folder.is_relative_to(root) or root.is_relative_to(folder):
        raise BadInput(f"hidden_tests: {folder} must lie outside the repository, or agents could read it.")
    if not settings.test_gates:
        raise BadInput("hidden_tests: there is no test gate to run them. Add one to `gates`.")
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    files = {name: path for path in found if not _SKIPPED & set((name := path.relative_to(folder)).parts)}
    if not files:
        raise BadInput(f"hidden_tests: {folder} is no folder, or holds no file.")
    if sum(path.stat().st_size for path in files.values()) > _LARGEST:
        raise BadInput(f"hidden_tests: {folder} holds more than the limit of {_LARGEST // 1_000_000} MB.")
    if package and settings.hidden_tests == load_settings(project.repo.root).hidden_tests:
        package = ""  # they are inherited, and so mirror the whole repository
    tracked = [entry.path for entry in project.repo.entries(base, *filter(None, [package]))]
    place = _place(tracked, files, package)
    content = {
        (place / name).as_posix(): base64.b64encode(path.read_bytes()).decode()
        for name, path in files.items()
    }
    return project.journal.put(json.dumps(content))


def _place(tracked: list[str], hidden: dict[Path, Path], package: str) -> Path:
    """The folder mirrors the repository or package. A flat one goes where the visible tests are."""
    kinds = {name.suffix for name in hidden if len(name.parts) == 1 and is_test_module(name.name)}
    texts = (file.read_text(errors="replace") for file in hidden.values() if file.suffix == ".go")
    homes = Counter(
        PurePosixPath(path).parent
        for path in tracked
        if is_test_module(path) and PurePosixPath(path).suffix in kinds
    )
    # Go's tests must lie in their own package, which is most often named after its folder or is at the top.
    named = {word for text in texts for word in re.findall(r"(?m)^package (\w+?)(?:_test)?\s*$", text)}
    best = max(
        homes, key=lambda home: (home.name in named, bool(named) and not home.name, homes[home]), default=""
    )
    return Path(best or package)
