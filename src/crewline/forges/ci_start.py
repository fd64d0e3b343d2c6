"""The types for predicting whether a CI file starts for a task's pull request.

When in doubt, the answer is that it starts. A wrong "starts" costs a wait and a question, while a wrong "does
not start" could merge a task without its CI.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from crewline.model.syntax.yamltext import Node


@dataclass(frozen=True)
class TaskPull:
    """A task's branch, and its pull request into the run's branch."""

    branch: str
    run_branch: str
    default_branch: str
    prefix: str | None = None
    """The fixed start of every run's branch name, such as `crewline/`. None if a person named this branch."""
    files: Callable[[], list[str] | None] = lambda: None
    """Returns the paths that the task changes, or None if they are not known."""


class Start(Enum):
    """Whether a CI file starts for the pull request. Members are ordered from most to least likely to."""

    STARTS = auto()
    OTHER_FILES = auto()
    """It would start for a change to other files."""
    FILTERED = auto()
    """Its filters exclude every task's pull request."""
    NO_CI = auto()
    """It does not check changes at all: it only releases, runs on a schedule, or the like."""


@dataclass(frozen=True)
class Verdict:
    start: Start
    advice: str = ""
    """With `FILTERED`: the file, the line, and what to change there."""
    labels: tuple[str, ...] = ()
    """The workflow's and its jobs' names, by which its checks can be recognised."""

    @classmethod
    def filtered(cls, node: Node, advice: str) -> "Verdict":
        return cls(Start.FILTERED, f"{node.file}:{node.line}: {advice}")
