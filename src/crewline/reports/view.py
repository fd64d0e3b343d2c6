"""The state of a run, folded from its events."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crewline.journal.journal import Journal, Logged
from crewline.model import events
from crewline.model.decisions import Choice, Decision, Item
from crewline.model.errors import BadInput, suggestion
from crewline.model.states import RunState, TaskState
from crewline.model.text import some


@dataclass
class JobView:
    key: str
    task: str | None
    label: str
    started: float
    prompt: str | None = None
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
    started: events.RunStarted
    started_at: float

    def __init__(self, journal: Journal, run: str) -> None:
        self.journal, self.id = journal, run
        self.live = False
        """Whether a process is driving it. The journal can't tell, so whoever asks sets this."""
        self.seq = 0
        self.last_at = 0.0
        self.tasks: dict[str, TaskView] = {}
        self.jobs: dict[str, JobView] = {}
        self.work: dict[str | None, events.WorkKept] = {}
        self.warnings: list[str] = []
        self.proofs: dict[str | None, object] = {}
        """By task, for as long as its work stays as it was proven."""
        self.commits: list[events.Committed] = []
        self.degraded: list[str] = []
        self.effects: list[events.Effected] = []
        self.pulls: dict[str | None, str] = {}
        """Addresses, by task. The run's own is under None."""
        self.documents: list[events.Drafted] = []
        self.amendments: list[events.Amended] = []
        self.waivers = 0
        """How many of the first warnings tell of one."""
        self.items: dict[str, Item] = {}
        self.decided: dict[str, events.Decided] = {}
        self.stopped: events.DriveStopped | None = None
        self._pause: events.Paused | None = None

    def refresh(self) -> list[Logged]:
        """Take in the new events, and give them."""
        new = self.journal.read(self.id, after=self.seq)
        for logged in new:
            self._absorb(logged)
            self.seq = logged.seq
        return new

    def _absorb(self, logged: Logged) -> None:
        match event := logged.event:
            case events.RunStarted():
                self.started, self.started_at = event, logged.at
            case events.DriveStarted():
                self.stopped = self._pause = None
                self.close_jobs()
            case events.DriveStopped():
                self.stopped = event
            case events.TasksListed():
                self.tasks |= {row.id: TaskView(row) for row in event.tasks}
            case events.Committed():
                self.commits.append(event)
            case events.Degraded():
                self.degraded.append(event.text)
            case events.Effected():
                self.effects.append(event)
            case events.Published() if event.what == "pull request":
                self.pulls[event.task] = event.url
            case events.Drafted():
                self.documents.append(event)
            case events.Amended():
                self.amendments.append(event)
                self.tasks = {id_: task for id_, task in self.tasks.items() if id_ not in event.dropped}
                stale = Decision(choice=Choice.EXPIRE, by="an amendment")
                self.decided = {
                    id_: events.Decided(item=id_, decision=stale) for id_ in self.items
                } | self.decided
            case events.TaskEnded():
                self.tasks[event.task].end = event
            case events.JobStarted():
                if earlier := self.jobs.get(event.key):  # it was taken out of a queue
                    earlier.ended = earlier.ended or logged.at
                job = self.jobs[event.key] = JobView(
                    event.key, event.task, event.label, logged.at, event.prompt
                )
                if event.task is not None:
                    self.tasks[event.task].jobs.append(job)
            case events.StepFinished() if event.key in self.jobs:
                job = self.jobs[event.key]
                job.finished, job.ended = event, job.ended or logged.at
            case events.StepFinished() if event.key.rpartition("/")[2].startswith("proof#"):
                self.proofs[event.task] = event.value
            case events.StepFinished() if event.key.endswith("/turn"):  # a proof may have been given up
                for job in self.tasks[event.task].jobs if event.task else self.jobs.values():
                    job.ended = job.ended or (logged.at if job.key.startswith(event.key) else None)
            case events.WorkKept():
                self.proofs.pop(event.task, None)
                self.work[event.task] = event
            case events.Warned():
                self.warnings.insert(self.waivers if event.waiver else len(self.warnings), event.text)
                self.waivers += event.waiver
            case events.Asked():
                self.items[event.item.id] = event.item
            case events.Decided():
                self.decided[event.item] = event
            case events.Paused():
                self._pause = event
        self.last_at = logged.at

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
