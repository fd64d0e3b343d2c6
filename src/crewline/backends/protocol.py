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
    """Paths removed from the workspace for this call. Their removal is not part of the agent's change."""


@dataclass(frozen=True)
class Reply:
    """How a call ended. With no failure, the caller validates `result` against the contract."""

    result: dict[str, JsonValue] | None = None
    text: str = ""
    failure: Failure | None = None
    usage: Usage = field(default_factory=Usage)
    """The usage of this call alone."""
    conversation: str = ""
    """The id by which the CLI can continue the conversation."""
    totals: Usage | None = None
    """The usage that the CLI reported for the whole conversation."""


class Stream(Protocol):
    """Reads one call's standard output, live or from the file that a crashed run left."""

    @property
    def tool_open(self) -> bool | None:
        """Whether the agent is inside a tool call. None if its stream can't tell."""

    @property
    def fatal(self) -> Failure | None:
        """A failure that the CLI would keep retrying in vain. The caller ends the process."""

    @property
    def complete(self) -> bool:
        """Whether the stream itself shows that the call ran to a successful end."""

    def feed(self, text: str) -> list[str]:
        """Process one or more whole lines. Returns the lines to show in the transcript."""

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        """How the call ended. `exit_code` is None if crewline stopped it. `stderr` is only the tail."""


@runtime_checkable
class LogReader(Protocol):
    """A stream whose CLI reports some failures only on standard error."""

    def read_log(self, end: str) -> None:
        """Process the current tail of standard error. This may make the stream `fatal`."""


class Backend(Protocol):
    @property
    def litter(self) -> tuple[str, ...]:
        """Paths that the CLI or the backend changes by itself. They are never part of the agent's change."""

    @property
    def reports_cost(self) -> bool: ...

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        """Raise `BadInput` if the agent can't start. Returns warnings to show before the first call."""

    def knows(self, model: str) -> bool:
        """Whether a role's `model`, which may be meant for another tool, makes sense here."""

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        """Prepare the call's process. This may block, since codex tries its sandbox first.

        `out` is a folder outside the workspace that the agent may write. `env` already includes the backend's
        `env`.
        """

    def stream(self, job: AgentJob, out: Path) -> Stream: ...
