"""What a detector looks at, and what it reports."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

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

    def first(self, *names: str) -> str | None:
        """The first of these files that exists."""
        return next((name for name in names if (self.root / name).is_file()), None)

    def text(self, name: str) -> str:
        """Only searched for ASCII words, so a stray byte in a comment does no harm."""
        if not self.first(name):
            return ""
        try:
            return (self.root / name).read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise BadInput(f"can't be read: {error.strerror}.", name) from None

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
            raise BadInput(message, name) from None


@dataclass
class Found:
    """What one ecosystem needs. Every command is for a POSIX shell."""

    source: str
    """The file that `setup` follows from."""
    setup: list[str] = field(default_factory=list)
    gates: list[tuple[Gate, str]] = field(default_factory=list)
    """Each with the file that it follows from."""
    remarks: list[str] = field(default_factory=list)

    def gate(self, name: str, run: str, source: str, fix: str | None = None) -> None:
        self.gates.append((Gate(name=name, run=run, fix=fix), source))
