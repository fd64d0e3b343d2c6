"""Reads a project's files for the detectors."""

import json
import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crewline.crew.detect.folders import joined
from crewline.crew.detect.tree import FileTree
from crewline.model.errors import BadInput


@dataclass(frozen=True)
class Table:
    """A parsed manifest. A part that is missing, or of another shape than asked for, reads as empty."""

    value: object = None

    def at(self, *path: str) -> "Table":
        value = self.value
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return Table(value)

    def __bool__(self) -> bool:
        return self.value is not None

    @property
    def names(self) -> list[str]:
        return list(self.value) if isinstance(self.value, dict) else []

    @property
    def values(self) -> "list[Table]":
        return [self.at(name) for name in self.names]

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def texts(self) -> list[str]:
        return [item for item in self.value if isinstance(item, str)] if isinstance(self.value, list) else []


@dataclass(frozen=True)
class ProjectFiles:
    """The files of one project or package. A missing file reads as empty."""

    root: Path
    with_coverage: bool = False
    """Its test gates are to measure coverage, where that needs no change to the project."""
    folder: str = "."
    """Its path from the folder in which detection started."""
    outer: "tuple[ProjectFiles, str] | None" = None
    """The project that it was reached from, and its path from there."""

    @cached_property
    def tree(self) -> FileTree:
        return self.outer[0].tree.under(self.outer[1]) if self.outer else FileTree(self.root)

    def under(self, folder: str) -> "ProjectFiles":
        if folder == ".":
            return self
        root = Path(os.path.normpath(self.root / folder))
        return ProjectFiles(root, self.with_coverage, self.named(folder), (self, folder))

    def above(self) -> "list[tuple[ProjectFiles, str]]":
        """The folders up to the repository's top, nearest first, each with the path back down to this one."""
        root = self.root.absolute()
        folders = [root, *root.parents]
        top = next((depth for depth, each in enumerate(folders) if (each / ".git").exists()), 0)
        return [
            (self.under("/".join([".."] * depth)), root.relative_to(folders[depth]).as_posix())
            for depth in range(1, top + 1)
        ]

    def named(self, name: str) -> str:
        """A file's path as messages show it."""
        return joined(self.folder, name)

    def script(self, name: str, place: str = ".") -> str | None:
        """The command that starts this script, if it exists. One committed on Windows is not executable."""
        if not self.first(name):
            return None
        return f"{'' if os.access(self.root / name, os.X_OK) else 'sh '}{place}/{name}"

    def first(self, *names: str) -> str | None:
        """The first of these files that exists."""
        return next((name for name in names if os.path.isfile(self.root / name)), None)  # noqa: PTH113

    def has(self, name: str) -> bool:
        """Whether the file or folder exists. pathlib would raise on a word that is too long to be a name."""
        return os.path.exists(self.root / name)  # noqa: PTH110

    def text(self, name: str) -> str:
        """A file's text. It is only searched for ASCII words, so bytes that are not UTF-8 are replaced."""
        if not self.first(name):
            return ""
        try:
            return (self.root / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise BadInput(f"can't be read: {error.strerror}.", self.named(name)) from None

    def toml(self, name: str) -> Table:
        return self._parsed(name, tomllib.loads)

    def json(self, name: str) -> Table:
        return self._parsed(name, json.loads)

    def _parsed(self, name: str, loads: Callable[[str], object]) -> Table:
        text = self.text(name)
        try:
            return Table(loads(text) if text.strip() else None)
        except (ValueError, RecursionError) as error:
            message = f"can't be parsed: {error}. Fix it, or write .ai/crewline.yaml by hand."
            raise BadInput(message, self.named(name)) from None
