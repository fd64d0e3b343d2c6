"""What a backend is. It builds a command line and reads the output; `jobs` runs the process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

from pydantic import JsonValue

from crewline.model.base import Command
from crewline.model.calls import Failure, Usage
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendSettings


@dataclass(frozen=True)
class Launch:
    """A process to start in the workspace."""

    command: Command
    env: Mapping[str, str]
    """The whole environment."""
    stdin: str
    removed: tuple[str, ...] = ()
    """Paths taken out of the workspace for this call, which are no part of a change."""


@dataclass(frozen=True)
class Reply:
    """How a call ended. With no failure, the caller validates `result` against the contract."""

    result: dict[str, JsonValue] | None = None
    text: str = ""
    failure: Failure | None = None
    usage: Usage = field(default_factory=Usage)
    """Of this call alone."""
    conversation: str = ""
    """The id by which the CLI can continue it."""
    totals: Usage | None = None
    """What the CLI reported for that whole conversation."""


class Stream(Protocol):
    """Reads one call's standard output, live or from the file that a crashed run left."""

    @property
    def tool_open(self) -> bool | None:
        """Whether the agent is inside a tool call. None if its stream can't tell."""

    @property
    def fatal(self) -> Failure | None:
        """A failure that the CLI would go on retrying in vain. The caller ends the process."""

    @property
    def complete(self) -> bool:
        """Whether the stream itself shows that the call ran to a successful end."""

    def feed(self, text: str) -> list[str]:
        """Take one or more whole lines, and give what a person would want to read of them."""

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        """`exit_code` is None if we ended the process. `stderr` is only its end."""


@runtime_checkable
class LogReader(Protocol):
    """A stream whose CLI tells of some failures only on standard error."""

    def read_log(self, end: str) -> None:
        """Take the end of standard error as it now is. This may make the stream `fatal`."""


class Backend(Protocol):
    @property
    def litter(self) -> tuple[str, ...]:
        """Paths that the CLI writes by itself, which are no part of a change."""

    @property
    def reports_cost(self) -> bool: ...

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        """Raise `BadInput` if it can't start. Return what to tell the user before the first call."""

    def knows(self, model: str) -> bool:
        """Whether a role's `model`, which may be meant for another tool, makes sense here."""

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        """`out` is a folder outside the work tree that the agent may write. `env` has the backend's own."""

    def stream(self, job: AgentJob, out: Path) -> Stream: ...
