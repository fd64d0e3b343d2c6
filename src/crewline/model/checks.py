"""The checks that an `until` can hold."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Discriminator, PositiveFloat, PositiveInt, Tag

from crewline.model.base import Command, Form


def by_key(*kinds: str) -> Callable[[object], str | None]:
    """A step or check is of the kind whose key it has."""

    def find(value: object) -> str | None:
        if isinstance(value, str):
            return "word" if "word" in kinds else None
        keys = value if isinstance(value, dict) else getattr(value, "__dict__", {})
        return next((kind for kind in kinds if kind in keys), None)

    return find


class CheckBase(Form):
    mend: str | None = None
    """The role that gets this check's findings. By default, the step's own."""


class GateCheck(CheckBase):
    gate: str
    """A gate of the settings, by name; or any that match a pattern, such as `lint|*style*`."""
    per_file: bool = False
    """Mend a file at a time."""

    @property
    def is_pattern(self) -> bool:
        return "*" in self.gate or "|" in self.gate

    def takes(self, name: str) -> bool:
        patterns = self.gate.lower().split("|") if self.is_pattern else []
        return name == self.gate or any(fnmatchcase(name.lower(), each.strip()) for each in patterns)


class RunCheck(CheckBase):
    run: Command
    """A command that must pass on the work."""
    stdin: str = ""
    """A template of its standard input."""


class AgentCheck(CheckBase):
    agent: str
    """A role that reviews the work."""
    since: str | None = None
    """A template of a commit: review all changes since then. If empty, since the default branch."""


class ApproveCheck(CheckBase):
    approve: str
    """A template of what a person is shown. If it comes out empty and no file changed, nobody is asked."""
    expires_s: PositiveFloat | None = None
    """With no decision in this time, it counts as rejected."""


class CoversCheck(CheckBase):
    covers: str
    """For a plan: a template of a spec, or of its criteria. Each must belong to a task."""


class SizeCheck(CheckBase):
    max_lines: PositiveInt
    """The most lines that the work may add."""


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
