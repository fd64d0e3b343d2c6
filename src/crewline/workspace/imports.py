"""Finds Python environments that import the user's checkout, where a gate would test the wrong tree."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from crewline.git.repository import Repository
from crewline.model.base import Command

# Editable installs are a path in sys.path or, with setuptools, a finder that maps names to folders.
_PROBE = """
import json, os, sys
found = [path for path in sys.path if path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        found += [os.path.dirname(path) for path in getattr(module, "MAPPING", {}).values()]
print(json.dumps(found))
"""
_PYTHON = re.compile(r"(python|pypy)[\d.]*(\.exe)?")


def import_roots(repo: Repository, commit: str, commands: Iterable[Command]) -> list[str]:
    """The tracked folders that a Python used by these commands imports from the user's checkout."""
    sources = [Path(entry.path) for entry in repo.entries(commit) if entry.path.endswith(".py")]
    if not sources:
        return []
    folders = {parent for source in sources for parent in source.parents}
    root = repo.root.resolve()
    paths = {
        Path(path).resolve() for python in _interpreters(root, commands) for path in _search_path(python)
    }
    inside = {path.relative_to(root) for path in paths if path.is_relative_to(root)}
    return sorted(path.as_posix() for path in inside & folders)


def _interpreters(root: Path, commands: Iterable[Command]) -> set[str]:
    """The Pythons that these commands may start: the default ones, those named, and those in a shebang."""
    words = {"python", "python3"}
    for command in commands:
        words.update(re.findall(r"[^\s'\";&|()]+", command) if isinstance(command, str) else command[:1])
    found: dict[Path, str] = {}
    for word in sorted(words):
        program = shutil.which(str(root / word) if os.sep in word else word)
        if program and not _PYTHON.fullmatch(Path(program).name):
            program = _shebang(Path(program))
        if program:
            found.setdefault(Path(program).parent, program)
    return set(found.values())


def _shebang(program: Path) -> str | None:
    try:
        with program.open("rb") as file:
            line = os.fsdecode(file.readline(500)).strip()
    except OSError:
        return None
    return line[2:] if line.startswith("#!/") and _PYTHON.fullmatch(Path(line).name) else None


def _search_path(python: str) -> list[str]:
    with tempfile.TemporaryDirectory(prefix="crewline-") as elsewhere:
        try:
            done = subprocess.run([python, "-c", _PROBE], cwd=elsewhere, capture_output=True, timeout=30)
            return list(json.loads(done.stdout))
        except (OSError, ValueError, subprocess.TimeoutExpired):
            return []
