"""What a script is asked, and what it may answer. None of it depends on the CLI."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Request:
    """One request from a CLI to the model."""

    prompt: str
    """What this agent call was started with. Earlier calls of its conversation are only in `body`."""
    results: tuple[str, ...]
    """What each action of this call gave back, in the CLI's own wording. A refusal is a result too."""
    tools: tuple[str, ...]
    """The tools on offer, by the CLI's own names."""
    model: str
    body: Mapping[str, Any] = field(repr=False)
    """The request as it was sent."""

    @property
    def turn(self) -> int:
        """How many actions this agent call has taken. It starts at 0, and a retry does not count."""
        return len(self.results)


@dataclass(frozen=True)
class Write:
    """Create or replace a file."""

    path: str
    content: str


@dataclass(frozen=True)
class Read:
    """Read a file."""

    path: str


@dataclass(frozen=True)
class Shell:
    """Run a shell command to its end."""

    command: str


@dataclass(frozen=True)
class Call:
    """Call any tool, by the CLI's own name for it."""

    tool: str
    arguments: Mapping[str, object]


@dataclass(frozen=True)
class Say:
    """End the agent call with this message."""

    text: str


@dataclass(frozen=True)
class Finish:
    """End the agent call with this result."""

    result: Mapping[str, object]


@dataclass(frozen=True)
class HttpError:
    """Refuse the request, as the provider would."""

    status: int
    message: str = "Scripted error"
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Stall:
    """Begin a reply, and send nothing more until the server closes."""


Action = Write | Read | Shell | Call | Say | Finish | HttpError | Stall
