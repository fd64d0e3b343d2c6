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
    """One entry of `steps`. It has an `id`, and exactly one of the keys that name a kind of step."""

    id: str
    """The step's name. Later steps read its result as `steps.ID`."""
    condition: str | None = Field(None, alias="if")
    """A template, whose braces are optional. If it is false or empty, the step is left out and its result is
    empty.
    """

    @property
    def inner(self) -> "Sequence[Step]":
        return ()


class WorkingStep(StepBase):
    """A step that can fail."""

    on_failure: Policy | None = None
    """What happens if the step fails. By default `fail`, or for an `agent` step its role's policy."""
    require: Require = Require()
    """What the step demands of its own result, and of the results that it reads."""


class AgentStep(WorkingStep):
    """A role works until its checks pass.

    `steps.ID` is the role's result. A document, a plan or an interview has `text`. A document also has
    `criteria`, a plan has `tasks`, and a saved result has `path`.
    """

    agent: str
    """The role that does the work."""
    prompt: str = ""
    """A template of what the role is asked, in addition to its own prompt and its task."""
    until: list[Check] = []
    """The checks that the work must pass, in order."""
    save: str = ""
    """A template of a path. The result's `text` is written there, and committed once the checks pass."""
    check_first: bool = False
    """Run the checks first, and call the role only if one objects."""
    fallback: str | None = None
    """The role that takes the step over if it fails."""
    max_age_s: PositiveFloat | None = None
    """For `on_failure: last_good`, how old that result may be, in seconds."""


class RunStep(WorkingStep):
    """A command runs in a workspace, as a gate does. Files that it writes are thrown away.

    `steps.ID` has `output`.
    """

    run: Command
    """A command that is safe to repeat. The step fails unless it exits with 0."""
    stdin: str = ""
    """A template of its standard input."""
    fallback: Command | None = None
    """The command to run instead if it fails."""
    max_age_s: PositiveFloat | None = None
    """For `on_failure: last_good`, how old that result may be, in seconds."""


class EffectStep(WorkingStep):
    """A command changes the outside world. It happens once, however often the run is killed.

    ```yaml
    - id: publish
      effect: [publish-digest, "{{ input }}"]
      stdin: "{{ steps.draft.text }}"
      check: [digest-exists]
      undo: [withdraw-digest]
    ```

    All three commands run in your project's folder, with your environment and no sandbox. They get `stdin`,
    and the variable `CREWLINE_KEY`, which is the same on every try. Pass that key to the target, so that
    `check` can find it there. `steps.ID` has `output`, `key` and `happened`.
    """

    effect: Command
    """The command. Exit code 75 asks for another try, and any other code but 0 fails the step."""
    stdin: str = ""
    """A template of its standard input."""
    check: Command | None = None
    """A command that exits with 0 if the effect has already happened. It runs before another try.

    Exit code 126 or 127 means that it can't tell, and any other code means "not yet". So make it exit with
    126 when it can't reach its target. If it can't tell, or an effect was cut short and has no check, you are
    asked: `approve` runs the effect again, `answer` says that it happened, and `reject` fails the step.
    """
    undo: Command | None = None
    """A command that reverses the effect, if the run fails later.

    Each `undo` runs once, newest first. One that fails does not stop the others, and the run's reason then
    starts with `UNDO FAILED`. An effect that itself failed is not undone, and `crewline cancel` undoes
    nothing. The command is stored with secrets masked, so pass secrets in the environment.
    """
    reversible: bool = False
    """Run without approval although there is no `undo`. Otherwise an effect with no `undo` waits for you,
    even with `--yes`.
    """
    retries: NonNegativeInt = 2
    """How many more tries follow exit code 75 or a time-out."""
    timeout_s: PositiveFloat | None = None
    """The longest that one try may take, in seconds. By default, `limits.gate_timeout_s`."""


class ApproveStep(StepBase):
    """A person approves a text. `steps.ID` has `text`.

    If this step or an effect is rejected with a reason, the run goes back to the first of these that exists:

    1. The last `agent` or `workflow` step whose result it shows, or the `parallel` step that contains that
       step.
    2. The last `agent` or `workflow` step before it.
    3. The last `tasks`, `parallel` or `for_each` step before it in which a role works.
    4. Such a step in the enclosing list of steps. A rejection never leaves its task.

    The steps from there run again, with the reason in their prompts, and their effects happen again. What has
    landed stays, so a `tasks` step builds only the tasks that are new or changed. If there are none, and the
    approval showed no other step, the reason becomes one more task.
    """

    approve: str
    """A template of the text that is shown."""
    expires_s: PositiveFloat | None = None
    """With no decision in this many seconds, the task or the run fails. Time asleep counts."""


class WriteStep(StepBase):
    """A file is written and committed, with no agent. `steps.ID` has `path` and `text`."""

    write: str
    """A template of the file's path."""
    text: str
    """A template of the file's content."""


class TasksStep(StepBase):
    """Each task of a list is built, and lands as one commit. `steps.ID.tasks` says how each ended.

    An error inside a task, such as a template that can't be filled in, fails that task alone.
    """

    tasks: str | list[dict[str, JsonValue]]
    """A list of tasks, or a template that gives one. A top-level step of the run's own workflow may instead
    give the path of a task list, from TEXT or the inputs.
    """
    each: "list[Step]" = [AgentStep(id="code", agent="developer", until=["proof", "reviews"])]
    """The steps of one task, which share its files. By default, one `developer` step with `until: [proof,
    reviews]`.
    """
    land: Literal["branch", "pull_request"] = "branch"
    """Whether a finished task lands directly on the run's branch, or through a pull request of its own."""
    mend: str = "developer"
    """The role that fixes a conflict, or a gate that is red after the merge.

    Its fix is new code, so it must pass the checks of the task's steps that wrote code, except `red`, and the
    `run` steps that followed them. If a person approved anything in the task, they are asked again.
    """

    @property
    def inner(self) -> "Sequence[Step]":
        return self.each


class FromForgeStep(StepBase):
    """Tasks are read from the forge. `steps.ID` has `number`, `text` and `tasks`."""

    from_forge: str
    """A template of a number: that of a spec's issue, whose ready issues become tasks; or that of the pull
    request to revise, whose review comments do.
    """


class ToForgeStep(StepBase):
    """A spec and its tasks are filed as issues. `steps.ID` has `number`, `text` and `tasks`."""

    to_forge: str
    """A template that gives the list of tasks."""
    spec: str
    """A template of the text of the issue that the tasks belong to."""


class CallStep(StepBase):
    """Another workflow runs as part of this one. `steps.ID` is that workflow's `output`."""

    workflow: str
    """The workflow's name."""
    input: str = "{{ input }}"
    """A template of its TEXT."""
    given: dict[str, JsonValue] = Field({}, alias="with")
    """The values of its inputs, by name. Text values are templates."""


class ForEachStep(StepBase):
    """Steps run for each item of a list. `steps.ID.results` has each `item`, with its steps' results."""

    for_each: str | list[JsonValue]
    """A list of up to 1,000 items, or a template that gives one."""
    steps: "list[Step]"
    """The steps for one item. They can read `item`, and its `index` from 1."""
    at_once: PositiveInt = 1
    """How many items are worked on side by side."""

    @property
    def inner(self) -> "Sequence[Step]":
        return self.steps


class ParallelStep(StepBase):
    """Steps run side by side. Inside a task, steps that can change files still run in turn.

    A step that has waited for a person continues only when the other steps have stopped. So does an item of
    `for_each`.
    """

    parallel: "list[Step]"
    """The steps. Later steps read each one's result by its own id."""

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
    """What happens in a run. Save it as `.ai/workflows/NAME.yaml`, and start it with `crewline run NAME
    "TEXT"`.

    ```yaml
    description: Plan a change, ask, then build it
    steps:
      - id: plan
        agent: planner
        prompt: "Plan this: {{ input }}"
        until:
          - approve: "{{ result.text }}"
      - id: build
        tasks: "{{ steps.plan.tasks }}"
    ```

    Whatever the steps are, a change reaches the run's branch only after it has passed the proof.
    """

    description: str = ""
    """What the workflow does."""
    owner: str = ""
    """Who is responsible for it. `crewline check` asks for this, `purpose` and `success`."""
    purpose: str = ""
    """Why it exists."""
    success: str = ""
    """How to tell that a run did its job."""
    budget_usd: NonNegativeFloat | None = None
    """Like the setting `limits.budget_usd`. The lowest budget that applies counts."""
    deadline_s: PositiveFloat | None = None
    """The run fails if it is not done this many seconds after its start, waits and sleep included."""
    autonomy: Autonomy = Autonomy.FULL
    """How much it may do without a person."""
    pull_request: Literal["open", "revise"] | None = None
    """`open` ends the run by opening a pull request. `revise` starts from the pull request that TEXT names,
    and adds commits to it.
    """
    reads_file: bool = False
    """If TEXT names a file, `input` is that file's content."""
    inputs: dict[str, Input] = {}
    """Named values that its templates read as `inputs.NAME`."""
    vars: dict[str, JsonValue] = {}
    """Values that its templates read as `vars.NAME`. The settings' `vars` override them."""
    protect: Texts = []
    """Globs of more files that no agent may change without a waiver, in this workflow's runs."""
    steps: list[Step]
    """The steps, in order."""
    output: dict[str, str] = {}
    """Templates, by name, of what a calling workflow gets. By default, the last step's result."""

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
