"""What a detector looks at, and what it reports."""

import json
import os
import shlex
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from crewline.crew.detect.tree import Tree, joined
from crewline.model.errors import BadInput
from crewline.model.settings import Gate

JUNIT = '"$CREWLINE_JUNIT"'
COVERAGE = '"$CREWLINE_COVERAGE"'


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
    root: Path
    with_coverage: bool = False
    """Its test gates are to measure coverage, where that needs no change to the project."""
    folder: str = "."
    """Where it is, from the folder in which detection started."""
    outer: "tuple[ProjectFiles, str] | None" = None
    """The project that it was reached from, and the way from there."""

    @cached_property
    def tree(self) -> Tree:
        return self.outer[0].tree.under(self.outer[1]) if self.outer else Tree(self.root)

    def under(self, folder: str) -> "ProjectFiles":
        if folder == ".":
            return self
        root = Path(os.path.normpath(self.root / folder))
        return ProjectFiles(root, self.with_coverage, self.named(folder), (self, folder))

    def above(self) -> "list[tuple[ProjectFiles, str]]":
        """The folders up to the repository's top, nearest first, each with the way down from it."""
        root = self.root.absolute()
        folders = [root, *root.parents]
        top = next((depth for depth, each in enumerate(folders) if (each / ".git").exists()), 0)
        return [
            (self.under("/".join([".."] * depth)), root.relative_to(folders[depth]).as_posix())
            for depth in range(1, top + 1)
        ]

    def named(self, name: str) -> str:
        """As messages call this file."""
        return joined(self.folder, name)

    def script(self, name: str, place: str = ".") -> str | None:
        """How a shell starts this file, if it exists. One that was committed on Windows can't run itself."""
        if not self.first(name):
            return None
        return f"{'' if os.access(self.root / name, os.X_OK) else 'sh '}{place}/{name}"

    def first(self, *names: str) -> str | None:
        """The first of these files that exists."""
        return next((name for name in names if os.path.isfile(self.root / name)), None)  # noqa: PTH113

    def has(self, name: str) -> bool:
        """As in `first`, pathlib would raise on a word that is too long to be a name."""
        return os.path.exists(self.root / name)  # noqa: PTH110

    def text(self, name: str) -> str:
        """Only searched for ASCII words, so a stray byte in a comment does no harm."""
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
            message = f"can't be parsed: {error}. Mend it, or write .ai/crewline.yaml by hand."
            raise BadInput(message, self.named(name)) from None


@dataclass
class Found:
    """What one ecosystem needs. Every command is for a POSIX shell."""

    source: str
    """The file that `setup` follows from."""
    setup: list[str] = field(default_factory=list)
    gates: list[tuple[Gate, str]] = field(default_factory=list)
    """Each with the file that it follows from."""
    remarks: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    """The folders of other projects that it depends on."""
    claims: list[str] = field(default_factory=list)
    """The folders below whose manifests it has dealt with. They are no projects of their own."""
    members: "list[Member]" = field(default_factory=list)

    def add(self, folder: str, found: "Found", paths: list[str], runs_there: bool = True) -> None:
        self.members.append(Member(folder, found, paths, runs_there))

    def gate(self, name: str, run: str, source: str, fix: str | None = None) -> None:
        self.gates.append((Gate(name=name, run=run, fix=fix), source))


@dataclass(frozen=True)
class Member:
    """A package of a workspace. Its folder and paths are from the workspace's top."""

    folder: str
    found: Found
    paths: list[str]
    runs_there: bool
    """Otherwise its commands run at the workspace's top."""


def within(folder: str, steps: list[str]) -> list[str]:
    """The same steps of a set-up, run in another folder."""
    return [f"(cd {shlex.quote(folder)} && {' && '.join(steps)})"] if steps and folder != "." else steps
