"""The request that a script receives, and the actions that it may return. Both work with every CLI."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Request:
    """One request from an agent CLI to the model.

    It contains the whole agent call so far, so most scripts need no state of their own.
    """

    prompt: str
    """The prompt that started this agent call. Earlier calls of the same conversation are only in `body`."""
    results: tuple[str, ...]
    """The output of each action of this call so far, in the CLI's own wording.

    If the CLI refused an action, its result is the refusal.
    """
    tools: tuple[str, ...]
    """The tools that the CLI offers the model, by the CLI's own names."""
    model: str
    """The name of the model that the CLI asked for."""
    body: Mapping[str, Any] = field(repr=False)
    """The request's JSON, as the CLI sent it."""

    @property
    def turn(self) -> int:
        """The number of actions that this call has taken so far, starting at 0.

        A request that the CLI retries has the same number.
        """
        return len(self.results)


@dataclass(frozen=True)
class Write:
    """Create or replace a file.

    Under codex this becomes a shell command, so keep the content below 100 kB.
    """

    path: str
    """The file's path: absolute, or relative to the workspace."""
    content: str
    """The file's whole text."""


@dataclass(frozen=True)
class Read:
    """Read a file. Its text is in the next request's `results`."""

    path: str
    """The file's path: absolute, or relative to the workspace."""


@dataclass(frozen=True)
class Shell:
    """Run a shell command and wait for it to end. Its output is in the next request's `results`."""

    command: str
    """The command line. It starts in the workspace."""


@dataclass(frozen=True)
class Call:
    """Call any tool that the CLI offers, such as a tool of an MCP server."""

    tool: str
    """The CLI's own name for the tool, as in `Request.tools`."""
    arguments: Mapping[str, object]
    """The tool's arguments, by the CLI's own names for them."""


@dataclass(frozen=True)
class Say:
    """End the agent call with any text, for example to test a reply that has no valid result."""

    text: str
    """The model's final message."""


@dataclass(frozen=True)
class Finish:
    """End the agent call with a JSON result."""

    result: Mapping[str, object]
    """The result that the role's contract expects, such as `{"status": "done", "summary": "…"}`."""


@dataclass(frozen=True)
class HttpError:
    """Refuse the request with an HTTP error, as a model provider would.

    To imitate a usage limit, use status 429 and a message that contains "usage limit".
    """

    status: int
    """The HTTP status code."""
    message: str = "Scripted error"
    """The error message in the response's body."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Extra response headers, such as `Retry-After`."""


@dataclass(frozen=True)
class Stall:
    """Begin a reply, then send nothing more until the server closes. Use it to test time limits."""


Action = Write | Read | Shell | Call | Say | Finish | HttpError | Stall
"""Anything that a script may return."""
