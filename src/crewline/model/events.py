"""The journal's events. They are stored permanently: add fields with defaults, and never rename one."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import ClassVar

from pydantic import Field, JsonValue

from crewline.model.base import Command, Record, digest
from crewline.model.calls import Usage
from crewline.model.criteria import Criterion
from crewline.model.decisions import Decision, Item
from crewline.model.jobs import AgentJob, AgentOutcome, Effect
from crewline.model.states import Evidence, RunState, TaskState
from crewline.model.steering import Action, tasks_of
from crewline.model.task import Task

FORMAT_VERSION = 1


class Event(Record):
    type: ClassVar[str]

    @property
    def once(self) -> str | None:
        """A name that at most one event of a run may have."""
        return None


class RunStarted(Event):
    type = "run_started"
    workflow: str
    input: str
    base: str
    branch: str
    frozen: str
    """The blob that holds the run's own copy of the crew and the tasks."""
    yes: bool = False
    version: str = ""
    """The version of crewline that started the run."""
    replays: str | None = None
    """The run that it was forked from."""
    base_ref: str | None = None
    """The branch that it started from, if it started from one."""
    is_named: bool = False
    """A person or a template chose the branch's name, so another branch may have had it or get it later."""
    package: str = ""
    """The folder of the package that it works on. Empty for the whole repository."""

    @property
    def is_of_a_snapshot(self) -> bool:
        """Whether the project is not a repository. The branch is then in crewline's own git directory."""
        return self.branch.startswith("snapshot/") and not self.is_named


class DriveStarted(Event):
    """A process became the run's driver."""

    type = "drive_started"
    heeds_rejections: bool = False
    """False in the first release, which continued past a start or stuck step rejected with a reason."""
    notices: list[str] = []
    """Warnings that apply only to this drive, such as that the crew has been edited since the start."""
    lifts_pause: int = 0
    """Pauses up to this command number are over. A pause that came while the driver started still applies."""


class DriveStopped(Event):
    """The driver released the run, which ended, can only wait, or was interrupted."""

    type = "drive_stopped"
    state: RunState
    reason: str | None = None
    reopenings: int = 0

    @property
    def once(self) -> str | None:
        return end_name(self.reopenings) if self.state.ended else None


def end_name(reopenings: int) -> str:
    return f"end/{reopenings}" if reopenings else "end"


class Reopened(Event):
    """A person's command has given a run that had ended more to do."""

    type = "reopened"
    number: int

    @property
    def once(self) -> str:
        return f"reopened/{self.number}"


class Steered(Event):
    """A person gave a steering command."""

    type = "steered"
    number: int
    action: Action = Field(discriminator="kind")
    by: str = "person"
    begun: list[str] = []
    """The task lists that the run had reached, in order."""

    @property
    def once(self) -> str:
        return steering_name(self.number)

    @property
    def who(self) -> str:
        return "a person" if self.by == "person" else f"a client of {self.by}"

    @property
    def task(self) -> str | None:
        """The task that it is about, if there is just one."""
        tasks = tasks_of(self.action)
        return tasks[0] if len(tasks) == 1 else None


class Claimed(Event):
    """The driver is about to land these tasks, or with no tasks to end the run.

    The claim takes the next command number, which shows that the driver has seen every earlier command.
    """

    type = "claimed"
    number: int
    key: str = ""
    task_ids: list[str] = []

    @property
    def once(self) -> str:
        return steering_name(self.number)


def steering_name(number: int) -> str:
    return f"steering/{number}"


class Released(Event):
    """The landing that was claimed under this key did not happen."""

    type = "released"
    key: str

    @property
    def once(self) -> str:
        return f"released/{self.key}"


class Updated(Event):
    """The `update` with this number has moved the branch from `before` to `commit`."""

    type = "updated"
    number: int
    base: str
    """The new base. The branch's own change is the diff from this commit."""
    name: str
    """The new base, as the person named it."""
    before: str
    commit: str
    rewritten: dict[str, str] = {}
    """For a rebase, the new id of each commit."""
    settled: bool = False
    """The developer has settled a conflict, or changed something."""
    summary: str = ""

    @property
    def once(self) -> str:
        return f"update/{self.number}"


class UpdateDropped(Event):
    """The `update` with this number has ended, and left the branch as it was."""

    type = "update_dropped"
    number: int
    reason: str

    @property
    def once(self) -> str:
        return f"update/{self.number}"


class CrewChanged(Event):
    """The rest of the run uses another crew."""

    type = "crew_changed"
    frozen: str
    """A blob, as in `RunStarted`."""
    changes: list[str]


class CancelRequested(Event):
    type = "cancel_requested"


class BudgetSet(Event):
    """A budget that is None stays as it was."""

    type = "budget_set"
    usd: float | None = None
    tokens: int | None = None


class Warned(Event):
    type = "warned"
    text: str
    waiver: bool = False
    """Something landed only because an objection was waived. These come first."""
    until_landing: bool | None = None
    """The warning ends once something has landed. None in runs of the first release."""
    crew: int | None = None
    """The warning applies only to the run's crew with this number, counting from 0."""

    @property
    def ends_with_a_landing(self) -> bool:
        if self.until_landing is None:
            return "No task lands until it is green." in self.text
        return self.until_landing

    @property
    def once(self) -> str:
        return f"warning/{digest(self.text)}" + (f"/{self.crew}" if self.crew else "")


NO_GATE = "there is no gate, so no test checks the work. Add `gates` to .ai/crewline.yaml."


class Paused(Event):
    """No call to this backend starts before `until`."""

    type = "paused"
    backend: str
    until: datetime
    reason: str


class TaskRow(Record):
    id: str
    title: str
    depends_on: list[str] = []
    done: bool = False
    """It was done before this run."""
    criteria: list[str] = []
    serves: list[str] = []
    """The spec's criteria that it covers."""
    fingerprint: str = ""
    needs_person: bool = False

    @classmethod
    def of(cls, task: Task) -> "TaskRow":
        derived = {"fingerprint": task.fingerprint, "needs_person": task.needs_person}
        return cls.model_validate(task.model_dump() | derived)


class TasksListed(Event):
    type = "tasks_listed"
    step: str
    tasks: list[TaskRow]

    @classmethod
    def of(cls, step: str, tasks: Sequence[Task]) -> "TasksListed":
        return cls(step=step, tasks=[TaskRow.of(task) for task in tasks])

    @property
    def once(self) -> str:
        return f"tasks/{self.step}"


class TaskEnded(Event):
    type = "task_ended"
    task: str
    state: TaskState
    reason: str | None = None
    commit: str | None = None
    evidence: Evidence | None = None
    summary: str = ""
    files: list[str] = []
    facts: list[str] = []
    """What its proof checked."""
    edited_tests: list[str] = []
    """As in `Proof`."""
    criteria: list[Criterion] = []
    doubts: list[str] = []
    """The proof's doubts, which become warnings of the run."""
    untested: list[str] = []
    skipped: str | None = None
    """`untested` and `skipped` are as in `Proof`."""
    attempt: int = 0

    @property
    def once(self) -> str:
        return f"task-{self.attempt}/{self.task}" if self.attempt else f"task/{self.task}"


class Committed(Event):
    """A step outside any task landed a change."""

    type = "committed"
    commit: str
    subject: str

    @property
    def once(self) -> str:
        return f"commit/{self.commit}"


class WorkKept(Event):
    """The latest work on a task (or, with none, on a step of the run) is the diff from `base` to `commit`."""

    type = "work_kept"
    key: str
    task: str | None
    base: str
    commit: str

    @property
    def once(self) -> str:
        return f"kept/{self.key}"


class Drafted(Event):
    """A document that passed its checks, outside any task."""

    type = "drafted"
    key: str
    step: str
    text: str
    criteria: list[str] = []
    amendable: bool = False

    @property
    def once(self) -> str:
        return f"draft/{self.key}"


class Amended(Event):
    """A person changed the spec with this key. The steps after it run again; what has landed stays."""

    type = "amended"
    key: str
    number: int
    text: str
    diff: str
    landed: list[TaskRow]
    dropped: list[str]
    """The tasks that had not ended."""
    met: list[str]
    """The criteria whose tasks had all landed."""

    @property
    def once(self) -> str:
        return f"amended/{self.key}"


class JobStarted(Event):
    """A job began. The `StepFinished` with the same key ends it. An interrupted job starts again."""

    type = "job_started"
    key: str
    task: str | None
    label: str
    """The role, or the names of the gates."""
    prompt: str | None = None
    """An agent call's prompt, as a blob."""
    backend: str | None = None
    model: str | None = None
    job: str | None = None
    """Its exact input, as a blob of JSON."""
    steering: int = 0
    """As in `AgentJob`."""

    @classmethod
    def of_call(cls, job: AgentJob, blob: str) -> "JobStarted":
        agent = {"prompt": job.prompt, "backend": job.backend_name, "model": job.model}
        return cls(key=job.key, task=job.task, label=job.role, job=blob, steering=job.steering, **agent)


class StepFinished(Event):
    """A checkpoint: a keyed result, which every later interpretation gets at once."""

    type = "step_finished"
    key: str
    value: JsonValue
    """For a job, an `AgentOutcome` or a `GateOutcome`; their `kind` says which."""
    task: str | None = None
    usage: Usage | None = None
    note: str | None = None
    """One line for a person; none for bookkeeping."""

    @classmethod
    def of(cls, key: str, result: Record, task: str | None = None, note: str | None = None) -> "StepFinished":
        usage = result.usage if isinstance(result, AgentOutcome) else None
        return cls(key=key, value=result.model_dump(mode="json"), task=task, usage=usage, note=note)

    @property
    def once(self) -> str:
        return f"step/{self.key}"


class CutOff(Event):
    """What a call had used when its driver stopped. If the call is adopted, its outcome replaces this."""

    type = "cut_off"
    key: str
    usage: Usage

    @property
    def once(self) -> str:
        return f"cut-off/{self.key}"


class SentBack(Event):
    """A check objected, and the work went back to its author."""

    type = "sent_back"
    key: str
    task: str | None
    source: str
    text: str

    @property
    def once(self) -> str:
        return f"back/{self.key}"


class Degraded(Event):
    """The run continued with a fallback, an old result or a skipped step."""

    type = "degraded"
    key: str
    task: str | None
    policy: str
    text: str

    @property
    def once(self) -> str:
        return f"degraded/{self.key}"


class EffectState(StrEnum):
    DONE = "done"
    """It ran and succeeded."""
    FOUND = "found"
    """Its `check` found that it had already happened, so it was not run again."""
    RECORDED = "recorded"
    """The workflow's `autonomy` kept it from running."""
    UNDONE = "undone"
    """The run failed, and the effect's `undo` succeeded."""
    UNDO_FAILED = "undo_failed"
    """The run failed, and so did the effect's `undo`."""


class Effected(Event):
    type = "effected"
    key: str
    step: str
    task: str | None
    state: EffectState
    effect: Effect
    undo: Command | None = None
    """The command to run if the run fails."""

    @property
    def once(self) -> str:
        return f"effect/{self.key}"


class Published(Event):
    """An issue or a pull request was made on the forge."""

    type = "published"
    what: str
    number: int
    url: str
    task: str | None
    sign: str = "#"
    """What the forge puts before the number."""

    @property
    def once(self) -> str:
        return f"published/{self.url}"  # an issue, a pull request and a fork's may all have one number


class Failing(Event):
    """From here on the run only undoes its effects."""

    type = "failing"
    reason: str

    @property
    def once(self) -> str:
        return "failing"


class Asked(Event):
    type = "asked"
    key: str
    item: Item

    @property
    def once(self) -> str:
        return f"asked/{self.item.id}"


class Decided(Event):
    type = "decided"
    item: str
    decision: Decision

    @property
    def once(self) -> str:
        return f"decided/{self.item}"


class Notified(Event):
    """The `notify` command was started."""

    type = "notified"
    about: str
    """An item's id, or the `end_name` of the run's end."""

    @property
    def once(self) -> str:
        return f"notified/{self.about}"


EVENTS: dict[str, type[Event]] = {kind.type: kind for kind in Event.__subclasses__()}
