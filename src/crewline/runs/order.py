"""What a person asks for when they start a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Order:
    """The arguments and flags of `crewline run`."""

    workflow: str
    text: str = ""
    base: str = "HEAD"
    yes: bool = False
    key: str | None = None
    edits_tests: Sequence[str] = ()
    inputs: Mapping[str, str] = field(default_factory=dict)
    once: bool = False
    watch: bool = False
    pull: bool = False
    draft: bool = False
    unreadable: Sequence[str] = ()
    """More folders that the sandbox hides."""
    branch: str | None = None
    only: Sequence[str] | None = None
    """The values of `--only` as typed. One may name several tasks, with commas."""
