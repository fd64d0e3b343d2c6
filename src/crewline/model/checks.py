"""The checks that a step's `until` can list."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Discriminator, PositiveFloat, PositiveInt, Tag

from crewline.model.base import Command, Form


def by_key(*kinds: str) -> Callable[[object], str | None]:
    """A discriminator that gives a step or a check the first of these kinds that is one of its keys."""

    def find(value: object) -> str | None:
        if isinstance(value, str):
            return "word" if "word" in kinds else None
        keys = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        return next((kind for kind in kinds if kind in keys), None)

    return find


class CheckBase(Form):
    mend: str | None = None
    """The role that gets this check's objections. By default, the step's own role."""


class GateCheck(CheckBase):
    """Passes if a gate from the settings is green."""

    gate: str
    """The gate's name, or a pattern for several gates.

    In a pattern, `*` matches any text and `|` separates alternatives, as in `lint|*style*`.
    """
    per_file: bool = False
    """Have the role fix one file at a time: each changed file that the gate's output names."""

    @property
    def is_pattern(self) -> bool:
        return "*" in self.gate or "|" in self.gate

    def takes(self, name: str) -> bool:
        patterns = self.gate.lower().split("|") if self.is_pattern else []
        return name == self.gate or any(fnmatchcase(name.lower(), each.strip()) for each in patterns)


class RunCheck(CheckBase):
    """Passes if a command exits with 0."""

    run: Command
    """The command, which runs on the work."""
    stdin: str = ""
    """A template of its standard input."""


class AgentCheck(CheckBase):
    """Passes if a reviewer has no `blocker` or `major` finding."""

    agent: str
    """The role that reviews the work."""
    since: str | None = None
    """A template of a commit. The role then reviews all changes since that commit, or since the default
    branch if the template gives nothing.
    """


class ApproveCheck(CheckBase):
    """Passes if a person approves."""

    approve: str
    """A template of the text that is shown. If it is empty and no file changed, nobody is asked."""
    expires_s: PositiveFloat | None = None
    """With no decision in this many seconds, the task or the run fails. Time asleep counts."""


class CoversCheck(CheckBase):
    """Passes if each criterion of a spec belongs to a task of the plan."""

    covers: str
    """A template of the spec, or of a list of its criteria."""


class SizeCheck(CheckBase):
    """Passes if the work is small enough."""

    max_lines: PositiveInt
    """The most lines that the work may add, not counting a saved document."""


Check = Annotated[
    Annotated[Literal["proof", "reviews", "criteria", "red"], Tag("word")]
    | Annotated[GateCheck, Tag("gate")]
    | Annotated[RunCheck, Tag("run")]
    | Annotated[AgentCheck, Tag("agent")]
    | Annotated[ApproveCheck, Tag("approve")]
    | Annotated[CoversCheck, Tag("covers")]
    | Annotated[SizeCheck, Tag("max_lines")],
    Discriminator(by_key("word", "gate", "run", "agent", "approve", "covers", "max_lines")),
]
"""An entry of an `agent` step's `until`.

Checks run in order, and an objection sends the work back to the role. A person decides after
`limits.fix_rounds` objections from one check, or after two rounds that change nothing.

Four checks are a single word:

- `proof`: the work, merged with the run's branch, passes the proof.
- `reviews`: no role in the `review` setting has a `blocker` or `major` finding.
- `criteria`: the document has acceptance criteria.
- `red`: the work changes files, and a test gate fails. The task's later steps may not change those files.
"""
