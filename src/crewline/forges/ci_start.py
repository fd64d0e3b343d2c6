"""Whether one CI file starts for a task's pull request. Where that is unsure, it starts."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from crewline.model.syntax.yamltext import Node


@dataclass(frozen=True)
class Proposal:
    """A task's branch, and its pull request into the run's branch."""

    branch: str
    run_branch: str
    default_branch: str
    prefix: str | None = None
    """How the branches of all such runs begin. None if a person named this one."""
    files: Callable[[], list[str] | None] = lambda: None
    """What it changes, where that is known."""


class Start(Enum):
    """The likeliest to give a check comes first."""

    STARTS = auto()
    OTHER_FILES = auto()
    """It would start for a change to other files."""
    FILTERED = auto()
    """It starts for no task."""
    NO_CI = auto()
    """It only releases, runs by the clock, or the like."""


@dataclass(frozen=True)
class Verdict:
    start: Start
    advice: str = ""
    """With `FILTERED`: the file, the line, and what to change there."""
    labels: tuple[str, ...] = ()
    """Words by which its checks' names can be told."""

    @classmethod
    def filtered(cls, node: Node, advice: str) -> "Verdict":
        return cls(Start.FILTERED, f"{node.file}:{node.line}: {advice}")


def quoted(value: str) -> str:
    """For YAML."""
    return "'" + value.replace("'", "''") + "'"
