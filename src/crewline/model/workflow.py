"""The workflow language."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import (
    Discriminator,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    Tag,
)

from crewline.model.base import Command, Form, Texts
from crewline.model.checks import AgentCheck, Check, CheckBase, by_key
from crewline.model.inputs import Input
from crewline.model.policy import Autonomy, Policy, Require


class StepBase(Form):
    id: str
    """Its name. Later steps read its result as `steps.ID`."""
    condition: str | None = Field(None, alias="if")
    """A template. If it is false or empty, the step is left out and its result is empty."""

    @property
    def inner(self) -> "Sequence[Step]":
        return ()


class WorkingStep(StepBase):
    """One that can fail."""

    on_failure: Policy | None = None
    """By default, `fail`; and for an agent, its role's policy."""
    require: Require = Require()
    """What it demands of its result, and of those that it reads."""


class AgentStep(WorkingStep):
    agent: str
    """The role that does the work."""
    prompt: str = ""
    """A template of what it is asked, on top of its role and its task."""
    until: list[Check] = []
    """Checks, in order. A "no" goes back to the role with the findings."""
    save: str = ""
    """A template of a path. Code writes the result's text there, and commits it once the checks pass."""
    check_first: bool = False
    """Call the role only if a check says no."""
    fallback: str | None = None
    """The role that takes the step over if it fails."""
    max_age_s: PositiveFloat | None = None
    """How old a last good result may be."""


class RunStep(WorkingStep):
    run: Command
    """A command that is safe to repeat. The items of a list are templates."""
    stdin: str = ""
    """A template of its standard input."""
    fallback: Command | None = None
    """The command to run if it fails."""
    max_age_s: PositiveFloat | None = None
    """How old a last good result may be."""


class EffectStep(WorkingStep):
    effect: Command
    """A command that changes the world outside. It runs with no sandbox, and gets `CREWLINE_KEY`."""
    stdin: str = ""
    """A template of its standard input."""
    check: Command | None = None
    """Exits 0 if the effect has already happened."""
    undo: Command | None = None
    """Takes it back, if the run fails later."""
    reversible: bool = False
    """It needs no approval, though it has no `undo`."""
    retries: NonNegativeInt = 2
    """How often it is tried again after exit code 75 or a time-out."""
    timeout_s: PositiveFloat | None = None
    """By default, the limit for gates."""


class ApproveStep(StepBase):
    approve: str
    """A template of what a person is shown."""
    expires_s: PositiveFloat | None = None
    """With no decision in this time, it counts as rejected."""


class WriteStep(StepBase):
    write: str
    """A template of a path, to which code writes `text` and commits it."""
    text: str
    """A template of the file's content."""


class TasksStep(StepBase):
    tasks: str | list[dict[str, JsonValue]]
    """A template that gives a path or a list of tasks; or the tasks themselves, whose text is templated."""
    each: "list[Step]" = [AgentStep(id="code", agent="developer", until=["proof", "reviews"])]
    """The steps of one task, which share its tree."""
    land: Literal["branch", "pull_request"] = "branch"
    """Where finished tasks go."""
    mend: str = "developer"
    """The role that gets conflicts and red merges."""

    @property
    def inner(self) -> "Sequence[Step]":
        return self.each


class FromForgeStep(StepBase):
    from_forge: str
    """A template of a spec issue's number, whose ready issues become tasks; or of a pull request's."""


class ToForgeStep(StepBase):
    to_forge: str
    """A template that gives a list of tasks, which become issues."""
    spec: str
    """A template of the text of the issue that they belong to."""


class CallStep(StepBase):
    workflow: str
    """Another workflow, which runs as part of this one."""
    input: str = "{{ input }}"
    """A template of its TEXT."""
    given: dict[str, JsonValue] = Field({}, alias="with")
    """Its inputs. Text is templated."""


class ForEachStep(StepBase):
    for_each: str | list[JsonValue]
    """A list, or a template that gives one. The steps read `item`, and `index` from 1."""
    steps: "list[Step]"
    """What to do for each item."""
    at_once: PositiveInt = 1
    """How many items are worked on side by side."""

    @property
    def inner(self) -> "Sequence[Step]":
        return self.steps


class ParallelStep(StepBase):
    parallel: "list[Step]"
    """Steps that run side by side. Later steps read each one's result by its own id."""

    @property
    def inner(self) -> "Sequence[Step]":
        return self.parallel


Step = Annotated[
    Annotated[AgentStep, Tag("agent")]
    | Annotated[RunStep, Tag("run")]
    | Annotated[EffectStep, Tag("effect")]
    | Annotated[ApproveStep, Tag("approve")]
    | Annotated[WriteStep, Tag("write")]
    | Annotated[TasksStep, Tag("tasks")]
    | Annotated[FromForgeStep, Tag("from_forge")]
    | Annotated[ToForgeStep, Tag("to_forge")]
    | Annotated[CallStep, Tag("workflow")]
    | Annotated[ForEachStep, Tag("for_each")]
    | Annotated[ParallelStep, Tag("parallel")],
    Discriminator(
        by_key(
            "tasks",
            "agent",
            "run",
            "effect",
            "approve",
            "write",
            "workflow",
            "for_each",
            "parallel",
            "from_forge",
            "to_forge",
        )
    ),
]
for _nesting in (TasksStep, ForEachStep, ParallelStep):
    _nesting.model_rebuild()


def walk(steps: Sequence[Step]) -> Iterator[Step]:
    """Each step and those inside it, but not those of a workflow that it calls."""
    for step in steps:
        yield step
        yield from walk(step.inner)


def reads_result(reader: StepBase, step_id: str) -> bool:
    """Whether a step's templates, or those of the steps inside it, name that step's result."""
    name = re.escape(step_id)
    return bool(re.search(rf"""steps(\.{name}\b|\[\s*\\?['"]{name}\\?['"])""", reader.model_dump_json()))


def shows(approval: Step, step: Step) -> bool:
    """Whether the approval's templates read the result of this agent or subworkflow, or of such an arm."""
    if isinstance(step, ParallelStep):
        return any(shows(approval, arm) for arm in step.parallel)
    return isinstance(step, AgentStep | CallStep) and reads_result(approval, step.id)


class Workflow(Form):
    description: str = ""
    """What it is for."""
    owner: str = ""
    """Who answers for it."""
    purpose: str = ""
    """Why it exists."""
    success: str = ""
    """How one tells that a run of it did its job."""
    budget_usd: NonNegativeFloat | None = None
    """No new agent call starts once the run has cost this much."""
    deadline_s: PositiveFloat | None = None
    """The run fails if it is not done this long after its start, waits included."""
    autonomy: Autonomy = Autonomy.FULL
    """How much it may do without a person."""
    pull_request: Literal["open", "revise"] | None = None
    """End by opening one; or start from the one that TEXT names, and end by adding to it."""
    reads_file: bool = False
    """If TEXT names a file, `input` is that file's content."""
    inputs: dict[str, Input] = {}
    """Typed values, given with `--set` or `with`, that its templates read as `inputs.NAME`."""
    vars: dict[str, JsonValue] = {}
    """Values that its templates read as `vars.NAME`. The settings' `vars` override them."""
    protect: Texts = []
    """Files that are protected in its runs, on top of the settings'."""
    steps: list[Step]
    """What it does, in order."""
    output: dict[str, str] = {}
    """Templates of what a workflow that calls it gets. By default, the last step's result."""

    @property
    def calls(self) -> list[str]:
        return [step.workflow for step in walk(self.steps) if isinstance(step, CallStep)]

    def roles(self, reviewers: Sequence[str]) -> set[str]:
        """Every role that its own steps can call."""
        names: set[str] = set()
        for step in walk(self.steps):
            if isinstance(step, TasksStep):
                names.add(step.mend)
            elif isinstance(step, AgentStep):
                names.update(filter(None, (step.agent, step.fallback)))
                for check in step.until:
                    if check == "reviews":
                        names.update(reviewers)
                    elif isinstance(check, AgentCheck):
                        names.add(check.agent)
                    if isinstance(check, CheckBase) and check.mend:
                        names.add(check.mend)
        return names
