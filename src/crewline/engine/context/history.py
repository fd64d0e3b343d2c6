"""The two things that a `Cursor` carries: the values for templates, and what has happened so far."""

from collections import Counter
from dataclasses import dataclass, field, replace

from pydantic import JsonValue

from crewline.engine.context.attempt import Attempt
from crewline.engine.context.results import Result
from crewline.engine.context.run import Run
from crewline.model.policy import Autonomy
from crewline.model.proof import Objection


@dataclass(frozen=True)
class Frame:
    """The values that templates see in one workflow or subworkflow."""

    workflow: str
    input: str
    inputs: dict[str, JsonValue]
    autonomy: frozenset[Autonomy]
    """The autonomy levels of this workflow and of its callers. The limits of all of them apply."""
    loop: dict[str, JsonValue] = field(default_factory=dict)
    """`item` and `index`, inside a `for_each`."""
    results: dict[str, JsonValue] = field(default_factory=dict)
    """Each finished step's result, by the step's id."""

    def copy(self) -> "Frame":
        return replace(self, results=dict(self.results))


@dataclass
class History:
    """What has happened in one sequence of steps: a task, an arm, or the top level of a workflow."""

    run: Run
    """The run, with the crew that applies at this point."""
    attempt: Attempt = field(default_factory=Attempt)
    late_changes: int = 0
    """How often steering commands have changed the branch so far. Each change makes later steps run again."""
    key_uses: Counter[tuple[str, str]] = field(default_factory=Counter)
    last_change: str = ""
    """The key of the work's last change. Keys that were recorded before it are about older work."""
    calls: Counter[str] = field(default_factory=Counter)
    """By role."""
    failures: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The number of failed calls, by role and kind of failure."""
    objections: list[Objection] = field(default_factory=list)
    """Why the work was last sent back. Cleared once the checks pass."""
    drafts: dict[tuple[str, str], Result] = field(default_factory=dict)
    """The last finished result of each step and role, from which a rework starts."""
    made_at: dict[str, float] = field(default_factory=dict)
    """When each step's result was made."""
    reused_age_s: float = 0
    """The age of the current step's result, if it was reused from an earlier run."""
