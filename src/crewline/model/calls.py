"""An agent call's access, failures, usage and conversation."""

from datetime import datetime
from enum import StrEnum

from crewline.model.base import Record


class Access(StrEnum):
    READ = "read"
    EDIT = "edit"
    """Edits in its workspace, and the gates' commands."""
    FULL = "full"
    """A shell with no prompts."""


class FailureKind(StrEnum):
    TRANSIENT = "transient"
    USAGE_LIMIT = "usage limit"
    CONFIGURATION = "authentication or configuration"
    CONTEXT_OVERFLOW = "context overflow"
    INVALID_RESULT = "invalid result"
    TIMEOUT = "time-out"
    COST_LIMIT = "cost limit"
    CRASH = "crash"
    INTERRUPTED = "interrupted"
    """A person ended it, or its run was stopped. That is no fault of the agent's."""


class Failure(Record):
    kind: FailureKind
    message: str
    """What happened and, if a person must act, how to fix it."""
    retry_at: datetime | None = None
    """When the provider said to try again."""


class Usage(Record):
    input_tokens: int = 0
    """Cached tokens included."""
    output_tokens: int = 0
    cost_usd: float | None = None
    estimated: bool = False
    """The cost is a list price that a subscription does not bill."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Conversation(Record):
    """An agent CLI's own record of its calls, which a later call can continue."""

    id: str
    backend: str
    workspace: str
    """The id of its workspace. A conversation is full of that workspace's paths, so it continues only there.
    """
    totals: Usage = Usage()
    """What the CLI last reported for the whole conversation, where it reports such totals."""
