"""The state of a run, folded from its events."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic import JsonValue

from crewline.journal.journal import Journal, Logged
from crewline.model import events, keys
from crewline.model.base import Record
from crewline.model.decisions import Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput, suggestion
from crewline.model.states import RunState, TaskState
from crewline.model.text import some


class _CiNames(Record):
    """The part of a CI report that later pull requests need."""

    names: list[str] = []


@dataclass
class JobView:
    key: str
    task: str | None
    label: str
    started: float
    prompt: str | None = None
    backend: str | None = None
    ended: float | None = None
    finished: events.StepFinished | None = None


@dataclass
class TaskView:
    row: events.TaskRow
    end: events.TaskEnded | None = None
    jobs: list[JobView] = field(default_factory=list)

    @property
    def cost_usd(self) -> float | None:
        return total_cost(self.jobs)

    @property
    def seconds(self) -> float:
        """The time in which any of its jobs was running."""
        total = reached = 0.0
        for job in self.jobs:
            end = job.ended or time.time()
            total += max(0, end - max(job.started, reached))
            reached = max(reached, end)
        return total


def total_cost(jobs: list[JobView]) -> float | None:
    costs = [job.finished.usage.cost_usd for job in jobs if job.finished and job.finished.usage]
    known = [cost for cost in costs if cost is not None]
    return round(sum(known), 6) if known else None


class RunView:
    """All that the journal says of one run. The engine, the commands and the board read this one fold."""

    started: events.RunStarted
    started_at: float

    def __init__(self, journal: Journal, run: str) -> None:
        self.journal, self.id = journal, run
        self.live = False
        """Whether a process is driving it. The journal can't tell, so whoever asks sets this."""
        self.seq = 0
        self.last_at = 0.0
        self.happened: set[str] = set()
        """The `once` names of its events."""
        self.stopped: events.DriveStopped | None = None
        self.is_cancelled = False
        self.failing: str | None = None
        """Why it fails, once it has begun to undo its effects."""
        self._pause: events.Paused | None = None

        self.checkpoints: dict[str, JsonValue] = {}
        self._order: dict[str, int] = {}
        self.jobs: dict[str, JobView] = {}
        self.spent_usd = 0.0
        self.budgets: list[float] = []

        self.tasks: dict[str, TaskView] = {}
        self.open_tasks: set[str] = set()
        self.ended_tasks: dict[str, events.TaskEnded] = {}
        """In the order in which they ended."""
        self.work: dict[str | None, events.WorkKept] = {}
        self.proofs: dict[str | None, object] = {}
        """By task, for as long as its work stays as it was proven."""
        self.objections: list[events.SentBack] = []

        self.items: dict[str, Item] = {}
        self.asked: dict[str, Item] = {}
        """The same items, by key."""
        self.decided: dict[str, events.Decided] = {}
        self.went_on_after: set[str] = set()
        """Rejected items that the first release has acted on. It took some for a yes, which must stand."""
        self._rejected: set[str] = set()
        self._heeds_rejections = True

        self.commits: list[events.Committed] = []
        self.effects: list[events.Effected] = []
        self.documents: list[events.Drafted] = []
        self.amendments: list[events.Amended] = []
        self.pulls: dict[str | None, str] = {}
        """Addresses, by task. The run's own is under None."""
        self.ci_checks: set[str] = set()
        """The names of the checks that the forge's CI has shown so far."""
        self.degraded: list[str] = []
        self.warnings: list[str] = []
        self.waivers = 0
        """How many of the first warnings tell of one."""

    def refresh(self) -> list[Logged]:
        """Take in the new events, and give them."""
        new = self.journal.read(self.id, after=self.seq)
        for logged in new:
            self.absorb(logged.event, logged.at)
            self.seq = logged.seq
        return new

    def absorb(self, event: events.Event, at: float) -> None:
        """Take in one event. Its writer may do that at once, if the event can happen only once."""
        if once := event.once:
            if once in self.happened:
                return
            self.happened.add(once)
        if isinstance(event, events.StepFinished | events.Asked | events.WorkKept):
            self._order.setdefault(event.key, len(self._order))
        self._fold_run(event, at)
        self._fold_work(event, at)
        self._fold_items(event)
        self.last_at = at

    def _fold_run(self, event: events.Event, at: float) -> None:
        match event:
            case events.RunStarted():
                self.started, self.started_at = event, at
            case events.DriveStarted():
                self.stopped = self._pause = None
                self.close_jobs()
            case events.DriveStopped():
                self.stopped = event
            case events.CancelRequested():
                self.is_cancelled = True
            case events.Failing():
                self.failing = event.reason
            case events.Paused():
                self._pause = event
            case events.Committed():
                self.commits.append(event)
            case events.Effected():
                self.effects.append(event)
            case events.Drafted():
                self.documents.append(event)
            case events.Published() if event.what == "pull request":
                self.pulls[event.task] = event.url
            case events.Degraded():
                self.degraded.append(event.text)
            case events.Warned():
                self.warnings.insert(self.waivers if event.waiver else len(self.warnings), event.text)
                self.waivers += event.waiver

    def _fold_work(self, event: events.Event, at: float) -> None:
        match event:
            case events.StepFinished():
                self._fold_checkpoint(event, at)
            case events.JobStarted():
                if earlier := self.jobs.get(event.key):  # it was taken out of a queue
                    earlier.ended = earlier.ended or at
                job = JobView(event.key, event.task, event.label, at, event.prompt, event.backend)
                self.jobs[event.key] = job
                if event.task is not None:
                    self.tasks[event.task].jobs.append(job)
            case events.WorkKept():
                self.proofs.pop(event.task, None)
                self.work[event.task] = event
            case events.SentBack():
                self.objections.append(event)
            case events.TasksListed():
                # After an amendment, a list from a file names its ended tasks again.
                new = [row for row in event.tasks if row.id not in self.ended_tasks]
                self.tasks |= {row.id: TaskView(row) for row in new}
                self.open_tasks.update(row.id for row in new if not row.done)
            case events.TaskEnded():
                self.tasks[event.task].end = self.ended_tasks[event.task] = event
                self.open_tasks.discard(event.task)
            case events.Amended():
                self.amendments.append(event)
                self.tasks = {id_: task for id_, task in self.tasks.items() if id_ not in event.dropped}
                self.open_tasks -= set(event.dropped)

    def _fold_checkpoint(self, event: events.StepFinished, at: float) -> None:
        self.checkpoints[event.key] = event.value
        self.spent_usd += (event.usage and event.usage.cost_usd) or 0
        if job := self.jobs.get(event.key):
            job.finished, job.ended = event, job.ended or at
        elif keys.is_proof(event.key):
            self.proofs[event.task] = event.value
        elif keys.is_queue_wait(event.key):  # a proof that was made during the wait may have been given up
            for job in self.tasks[event.task].jobs if event.task else self.jobs.values():
                job.ended = job.ended or (at if job.key.startswith(event.key) else None)
        elif keys.is_ci_report(event.key):
            self.ci_checks.update(_CiNames.model_validate(event.value).names)

    def _fold_items(self, event: events.Event) -> None:
        match event:
            case events.Asked():
                self.items[event.item.id] = self.asked[event.key] = event.item
                if event.item.kind is ItemKind.BUDGET:  # a new budget may have been set just before
                    self._settle_old_budgets()
            case events.Decided():
                self.decided[event.item] = event
                if event.decision.choice is Choice.REJECT and event.decision.text:
                    self._rejected.add(event.item)
            case events.DriveStarted():
                self._heeds_rejections = event.heeds_rejections
            case events.JobStarted() if not self._heeds_rejections:
                self.went_on_after |= {id_ for id_ in self._rejected if self.items[id_].task == event.task}
            case events.BudgetSet():
                self.budgets.append(event.usd)
                self._settle_old_budgets()
            case events.Amended():
                # The steps that asked run afresh. The budget is still spent, so its item stays.
                outdated = [item for item in self.items.values() if item.kind is not ItemKind.BUDGET]
                self._settle(outdated, Decision(choice=Choice.EXPIRE, by="an amendment"))

    def _settle_old_budgets(self) -> None:
        present = keys.budget(len(self.budgets))
        old = [item for key, item in self.asked.items() if item.kind is ItemKind.BUDGET and key != present]
        self._settle(old, Decision(choice=Choice.RETRY))

    def _settle(self, items: list[Item], decision: Decision) -> None:
        for item in items:
            self.decided.setdefault(item.id, events.Decided(item=item.id, decision=decision))

    @property
    def decision_count(self) -> int:
        """How many items were settled from outside the driver, which gives those of `--yes` itself."""
        return sum(each.decision.by != "--yes" for each in self.decided.values())

    def is_older(self, key: str, other: str) -> bool:
        """Whether both keys are in the journal, and the first came first."""
        return key in self._order and self._order[key] < self._order.get(other, 0)

    @property
    def landed_commits(self) -> list[str]:
        """Those of its tasks, oldest first."""
        return [end.commit for end in self.ended_tasks.values() if end.commit]

    def close_jobs(self) -> None:
        """Jobs that a dead driver left open ended when it did."""
        for job in self.jobs.values():
            job.ended = job.ended or self.last_at

    @property
    def state(self) -> RunState:
        if self.stopped and self.stopped.state.ended:
            return self.stopped.state
        if self.live:
            return RunState.RUNNING
        return self.stopped.state if self.stopped else RunState.INTERRUPTED

    @property
    def waiting(self) -> list[Item]:
        if self.state.ended:
            return []
        open_ = (item for item in self.items.values() if item.id not in self.decided)
        return [item for item in open_ if item.task is None or not self.tasks[item.task].end]

    @property
    def paused_until(self) -> datetime | None:
        pause = self._pause
        return (
            pause.until
            if pause and self.state is RunState.RUNNING and pause.until > datetime.now(UTC)
            else None
        )

    @property
    def cost_usd(self) -> float | None:
        return total_cost(list(self.jobs.values()))

    def calls_by_role(self) -> dict[str, list[JobView]]:
        calls: dict[str, list[JobView]] = {}
        for job in self.jobs.values():
            if job.prompt:
                calls.setdefault(job.label, []).append(job)
        return calls

    @property
    def cost_is_estimate(self) -> bool:
        return any(
            job.finished and job.finished.usage and job.finished.usage.estimated for job in self.jobs.values()
        )

    def task(self, id_: str) -> TaskView:
        if id_ not in self.tasks:
            raise BadInput(f'run {self.id} has no task "{id_}".{suggestion(id_, self.tasks)}')
        return self.tasks[id_]

    def task_states(self) -> dict[str, tuple[TaskState, str | None]]:
        """Each task's state, and the reason for it."""
        waits = {item.task: item.text for item in self.waiting}
        return {id_: self._task_state(task, waits) for id_, task in self.tasks.items()}

    def _task_state(self, task: TaskView, waits: dict[str | None, str]) -> tuple[TaskState, str | None]:
        if task.row.done:
            return TaskState.DONE, "it was done before this run"
        if task.end:
            return task.end.state, task.end.reason
        if task.row.id in waits:
            return TaskState.WAITING, waits[task.row.id]
        if self.state.ended:
            return TaskState.CANCELLED, "the run ended first"
        if task.jobs and self.live:
            return TaskState.RUNNING, None
        if needs := [
            id_ for id_ in task.row.depends_on if not (self.tasks[id_].end or self.tasks[id_].row.done)
        ]:
            return TaskState.PENDING, f"it needs {some(needs)}"
        return TaskState.PENDING, waits.get(None)
