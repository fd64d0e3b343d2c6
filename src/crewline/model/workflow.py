"""The workflow language."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Discriminator, JsonValue, Tag

from crewline.model.base import Command, Form


def _kind(*kinds: str) -> Callable[[object], str | None]:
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
    """One gate of the settings, by name."""


class RunCheck(CheckBase):
    run: Command
    """A command that must pass on the work."""


class AgentCheck(CheckBase):
    agent: str
    """A role that reviews the work."""


class ApproveCheck(CheckBase):
    approve: str
    """A template of what a person is shown."""


Check = Annotated[
    Annotated[Literal["proof", "reviews"], Tag("word")]
    | Annotated[GateCheck, Tag("gate")]
    | Annotated[RunCheck, Tag("run")]
    | Annotated[AgentCheck, Tag("agent")]
    | Annotated[ApproveCheck, Tag("approve")],
    Discriminator(
        _kind("word", "gate", "run", "agent", "approve"),
        custom_error_type="check_kind",
        custom_error_message='a check is "proof", "reviews", or has one of: gate, run, agent, approve',
    ),
]


class StepBase(Form):
    id: str
    """Its name. Later steps read its result as `steps.ID`."""


class AgentStep(StepBase):
    agent: str
    """The role that does the work."""
    prompt: str = ""
    """A template of what it is asked, on top of its role and its task."""
    until: list[Check] = []
    """Checks, in order. A "no" goes back to the role with the findings."""


class RunStep(StepBase):
    run: Command
    """A command that is safe to repeat. The items of a list are templates."""
    stdin: str = ""
    """A template of its standard input."""


class ApproveStep(StepBase):
    approve: str
    """A template of what a person is shown."""


TaskStep = Annotated[
    Annotated[AgentStep, Tag("agent")]
    | Annotated[RunStep, Tag("run")]
    | Annotated[ApproveStep, Tag("approve")],
    Discriminator(
        _kind("agent", "run", "approve"),
        custom_error_type="step_kind",
        custom_error_message="a step of a task has one of: agent, run, approve",
    ),
]


class TasksStep(StepBase):
    tasks: str | list[dict[str, JsonValue]]
    """A template that gives a path or a list of tasks; or the tasks themselves, whose text is templated."""
    each: list[TaskStep] = [AgentStep(id="code", agent="developer", until=["proof", "reviews"])]
    """The steps of one task, which share its tree."""
    land: Literal["branch"] = "branch"
    """Where finished tasks go."""
    mend: str = "developer"
    """The role that gets conflicts and red merges."""


Step = Annotated[
    Annotated[AgentStep, Tag("agent")]
    | Annotated[RunStep, Tag("run")]
    | Annotated[ApproveStep, Tag("approve")]
    | Annotated[TasksStep, Tag("tasks")],
    Discriminator(
        _kind("tasks", "agent", "run", "approve"),
        custom_error_type="step_kind",
        custom_error_message="a step has one of: agent, run, approve, tasks",
    ),
]


class Workflow(Form):
    description: str = ""
    """What it is for."""
    vars: dict[str, JsonValue] = {}
    """Values that its templates read as `vars.NAME`."""
    steps: list[Step]
    """What it does, in order."""

    def walk(self) -> Iterator[Step]:
        """Every step, those inside `each` too."""
        for step in self.steps:
            yield step
            if isinstance(step, TasksStep):
                yield from step.each

    def roles(self, reviewers: Sequence[str]) -> set[str]:
        """Every role that a run of it can call."""
        names: set[str] = set()
        for step in self.walk():
            if isinstance(step, TasksStep):
                names.add(step.mend)
            elif isinstance(step, AgentStep):
                names.add(step.agent)
                for check in step.until:
                    if check == "reviews":
                        names.update(reviewers)
                    elif isinstance(check, AgentCheck):
                        names.add(check.agent)
                    if isinstance(check, CheckBase) and check.mend:
                        names.add(check.mend)
        return names
