"""The state of a run, folded from its events."""

import time
from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import JsonValue

from crewline.journal.journal import Journal, Logged
from crewline.journal.steering import Steering
from crewline.model import events, keys
from crewline.model.base import Record
from crewline.model.decisions import LAPSED, Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput, suggestion
from crewline.model.settings import Tier
from crewline.model.states import RunState, TaskState
from crewline.model.steering import Add, Give, Pause, Retry, Skip, Take, Tell, Update, tasks_of
from crewline.model.task import Task
from crewline.model.text import some

_Landing = TypeVar("_Landing", events.TaskEnded, events.Committed)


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
    given: str | None = None
    """Its exact input, as a blob."""
    steering: int = 0


@dataclass
class TaskView:
    row: events.TaskRow
    step: str
    """The list that it belongs to."""
    first_attempt: int = 0
    """The earlier ones left nothing that it goes on from."""
    end: events.TaskEnded | None = None
    jobs: list[JobView] = field(default_factory=list)
    held_by: Skip | Take | None = None
    """The command by which a person keeps agents from it."""

    @property
    def has_landed(self) -> bool:
        return self.row.done or bool(self.end and self.end.state is TaskState.DONE)

    @property
    def is_taken(self) -> bool:
        return isinstance(self.held_by, Take)

    @property
    def is_skipped_by_hand(self) -> bool:
        return isinstance(self.held_by, Skip)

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
    base: str
    """The commit that the branch's own change starts from. An update replaces it."""
    last_commit: str
    """Where the run itself last left its branch."""

    def __init__(self, journal: Journal, run: str) -> None:
        self.journal, self.id = journal, run
        self.live = False
        """Whether a process is driving it. The journal can't tell, so whoever asks sets this."""
        self.seq = 0
        self.last_at = 0.0
        self.happened: set[str] = set()
        """The `once` names of its events."""
        self.stopped: events.DriveStopped | None = None
        self.has_undriven_news = False
        """A person has decided or commanded something since a driver last started or stopped."""
        self.is_cancelled = False
        self.failing: str | None = None
        """Why it fails, once it has begun to undo its effects."""
        self._pause: events.Paused | None = None
        self.steering = Steering()
        self.crews: list[events.CrewChanged] = []
        """Those that followed the first."""
        self._crew_starts: list[int] = []

        self.checkpoints: dict[str, JsonValue] = {}
        self._order: dict[str, int] = {}
        self.jobs: dict[str, JobView] = {}
        self.spent_usd = 0.0
        self.budgets: list[float] = []
        self.budget_round = 0
        """Each time that a person lets the run spend again, a spent budget is a new item."""

        self.tasks: dict[str, TaskView] = {}
        self.begun_lists: list[str] = []
        """The task lists that the run has reached, in order."""
        self.was_driven = False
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
        self.overruled: set[str] = set()
        """Rejected items that no longer fail the run, since a person has retried it."""
        self.went_on_after: set[str] = set()
        """Rejected items that the first release has acted on. It took some for a yes, which must stand."""
        self._rejected: set[str] = set()
        self._heeds_rejections = True

        self.commits: list[events.Committed] = []
        self.updates: list[events.Updated] = []
        self._dropped_updates: list[str] = []
        """Why each was dropped, since the last that moved the branch."""
        self.effects: list[events.Effected] = []
        self.documents: list[events.Drafted] = []
        self.amendments: list[events.Amended] = []
        self.pulls: dict[str | None, str] = {}
        """Addresses, by task. The run's own is under None."""
        self.ci_checks: set[str] = set()
        """The names of the checks that the forge's CI has shown so far."""
        self.degraded: list[str] = []
        self._warnings: list[events.Warned] = []
        self._notices: list[str] = []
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
        self._fold_steering(event, at)
        self._fold_news(event)
        self._fold_updates(event)
        self.last_at = at

    def _fold_run(self, event: events.Event, at: float) -> None:
        match event:
            case events.RunStarted():
                self.started, self.started_at = event, at
                self.base = self.last_commit = event.base
            case events.DriveStarted():
                self.stopped = self._pause = None
                self.was_driven, self._notices = True, event.notices
                self.close_jobs()
            case events.DriveStopped():
                self.stopped = event
                if event.state is RunState.DONE and self.landed_commits:  # the head has passed the gates
                    self._drop_warnings_until_landing()
            case events.CancelRequested():
                self.is_cancelled = True
            case events.Failing():
                self.failing = event.reason
            case events.Paused():
                self._pause = event
            case events.Committed():
                self.commits.append(self._with_present_commit(event))
                self.last_commit = self.present_id(event.commit)
                self._drop_warnings_until_landing()
            case events.TaskEnded() if event.commit:
                self.last_commit = self.present_id(event.commit)
                self._drop_warnings_until_landing()
            case events.Effected():
                self.effects.append(event)
            case events.Drafted():
                self.documents.append(event)
            case events.Published() if event.what == "pull request":
                self.pulls[event.task] = event.url
            case events.Degraded():
                self.degraded.append(event.text)
            case events.Warned():
                self._warnings.insert(self.waivers if event.waiver else len(self._warnings), event)
                self.waivers += event.waiver
            case events.CrewChanged():
                self._warnings = [each for each in self._warnings if each.crew is None]

    def _fold_news(self, event: events.Event) -> None:
        match event:
            case events.DriveStarted() | events.DriveStopped():
                self.has_undriven_news = False
            case events.Steered(action=Take() | Pause()) | events.Decided(decision=Decision(by=LAPSED.by)):
                pass
            case events.Steered(action=Add() | Tell() as action):
                self.has_undriven_news = True
                self._drop_notices(f"crewline {action.kind} ")
            case events.CrewChanged():
                self.has_undriven_news = True
                self._drop_notices("--current-crew")
            case events.Steered() | events.Decided() | events.BudgetSet() | events.Amended():
                self.has_undriven_news = True

    def _drop_notices(self, advice: str) -> None:
        """Those whose advice was just followed. The next drive gives any again that still hold."""
        self._notices = [each for each in self._notices if advice not in each]

    def _drop_warnings_until_landing(self) -> None:
        self._warnings = [each for each in self._warnings if not each.ends_with_a_landing]

    def _fold_work(self, event: events.Event, at: float) -> None:
        match event:
            case events.StepFinished():
                self._fold_checkpoint(event, at)
            case events.JobStarted():
                if earlier := self.jobs.get(event.key):  # it was taken out of a queue
                    earlier.ended = earlier.ended or at
                job = JobView(event.key, event.task, event.label, at, event.prompt, event.backend)
                job.given, job.steering = event.job, event.steering
                self.jobs[event.key] = job
                if event.task is not None:
                    self.tasks[event.task].jobs.append(job)
                    self._begin_list(self.tasks[event.task].step)
            case events.Asked() if event.item.task is not None and event.item.kind is not ItemKind.TAKEN:
                self._begin_list(self.tasks[event.item.task].step)
            case events.WorkKept():
                self.proofs.pop(event.task, None)
                self.work[event.task] = event
            case events.SentBack():
                self.objections.append(event)
            case events.TasksListed():
                for row in event.tasks:
                    self._list_task(row, event.step)
                if self.was_driven:  # otherwise it is a list that was known at the start
                    self._begin_list(event.step)
            case events.TaskEnded():
                self._begin_list(self.tasks[event.task].step)
                # A person may have restarted the task just as the driver gave up on it.
                if event.commit or event.attempt >= self.steering.attempt_of(event.task):
                    self._end_task(event)
            case events.Amended():
                self.amendments.append(event)
                self.tasks = {id_: task for id_, task in self.tasks.items() if id_ not in event.dropped}
                self.open_tasks -= set(event.dropped)

    def _list_task(self, row: events.TaskRow, step: str) -> None:
        if row.id in self.ended_tasks:  # after an amendment, a list from a file names its ended tasks again
            self.tasks[row.id].step = step
            return
        self.tasks[row.id] = TaskView(row, step, self.steering.attempt_of(row.id))
        if not row.done:
            self.open_tasks.add(row.id)

    def _begin_list(self, step: str) -> None:
        if step not in self.begun_lists:
            self.begun_lists.append(step)

    def _end_task(self, end: events.TaskEnded) -> None:
        self.tasks[end.task].end = self.ended_tasks[end.task] = self._with_present_commit(end)
        self.open_tasks.discard(end.task)
        self.steering.claims.pop(end.task, None)

    def _fold_steering(self, event: events.Event, at: float) -> None:
        steering = self.steering
        match event:
            case events.Steered():
                steering.fold_command(event)
                self._fold_command(event)
            case events.Claimed():
                steering.fold_claim(event)
            case events.Released():
                steering.claims = {task: key for task, key in steering.claims.items() if key != event.key}
            case events.Reopened():
                steering.reopenings, steering.reopened_at = event.number, at
                self.stopped = events.DriveStopped(state=RunState.INTERRUPTED)
            case events.DriveStarted() if event.lifts_pause >= steering.paused_by:
                steering.paused_by = 0
            case events.CrewChanged():
                self.crews.append(event)
                self._crew_starts.append(len(self._order))
                self._renew_budget()

    def _fold_updates(self, event: events.Event) -> None:
        match event:
            case events.Updated():
                del self.steering.open_updates[event.number]
                self.updates.append(event)
                self.base, self.last_commit, self._dropped_updates = event.base, event.commit, []
                self.commits = [self._with_present_commit(each) for each in self.commits]
                for end in [end for end in self.ended_tasks.values() if end.commit]:
                    self._end_task(end)
                self._drop_warnings_until_landing()
            case events.UpdateDropped():
                del self.steering.open_updates[event.number]
                self._dropped_updates.append(event.reason)

    def present_id(self, commit: str) -> str:
        """What a commit of the branch has become, through all rebases."""
        for update in self.updates:
            commit = update.rewritten.get(commit, commit)
        return commit

    def _with_present_commit(self, event: _Landing) -> _Landing:
        if not (self.updates and event.commit):
            return event
        return event.model_copy(update={"commit": self.present_id(event.commit)})

    def settled_updates(self, task_list: str) -> int:
        """How many updates the developer had to settle, while this was the last list that had begun."""
        numbers = {each.number for each in self.updates if each.settled}
        return sum(
            each.number in numbers and each.begun[-1:] == [task_list] for each in self.steering.commands
        )

    def _fold_command(self, command: events.Steered) -> None:
        action = command.action
        if isinstance(action, Add):
            self._list_task(events.TaskRow.of(action.new), action.step)
        if isinstance(action, Skip | Retry | Take | Give):
            named = tasks_of(action)
            is_lost = isinstance(action, Skip) and not action.keep_dependents
            for id_ in [*named, *([] if is_lost else self.unbegun_dependents(named))]:
                self._restart_task(self.tasks[id_], command, is_named=id_ in named)
        if isinstance(action, Retry) and action.of_run:
            rejected = (id_ for id_, each in self.decided.items() if each.decision.choice is Choice.REJECT)
            self.overruled.update(rejected)
        budget = self.asked.get(keys.budget(self.budget_round))
        if isinstance(action, Retry | Add | Give | Update) and budget and budget.id in self.decided:
            self._renew_budget()  # a person had refused a larger one

    def unbegun_dependents(self, ids: list[str]) -> list[str]:
        """The tasks that need these, and that were skipped for that or have yet to start."""
        found: list[str] = []
        needed = set(ids)
        while needed:
            more = [
                id_
                for id_, task in self.tasks.items()
                if needed.intersection(task.row.depends_on) and id_ not in ids and id_ not in found
                if not (task.jobs or task.held_by or task.row.done)
                if not task.end or task.end.state is TaskState.SKIPPED
            ]
            found, needed = found + more, set(more)
        return found

    def _restart_task(self, task: TaskView, command: events.Steered, is_named: bool) -> None:
        id_, action = task.row.id, command.action
        self.steering.restarts[id_].append(command)
        self.steering.late[id_] = command.begun[-1] if task.step in command.begun else task.step
        task.end = task.held_by = None
        self.ended_tasks.pop(id_, None)
        self.open_tasks.add(id_)
        match action if is_named else None:
            case Skip() as skip:
                task.held_by, state = skip, TaskState.SKIPPED
                self._end_task(events.TaskEnded(task=id_, state=state, reason="a person skipped it"))
            case Take() as take:
                task.held_by = take
            case Give(base=base, commit=commit):
                self.proofs.pop(id_, None)
                self.work[id_] = events.WorkKept(key="", task=id_, base=base, commit=commit)
            case Retry(fresh=True):
                task.first_attempt = command.number
                self.proofs.pop(id_, None)
                self.work.pop(id_, None)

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
                self._renew_budget()
            case events.Amended():
                # The steps that asked run afresh. The budget is still spent, so its item stays.
                of_steps = [item for key, item in self.asked.items() if not keys.is_of_update(key)]
                outdated = [item for item in of_steps if item.kind is not ItemKind.BUDGET]
                self._settle(outdated, Decision(choice=Choice.EXPIRE, by="an amendment"))

    def _renew_budget(self) -> None:
        self.budget_round += 1
        self._settle_old_budgets()

    def _settle_old_budgets(self) -> None:
        present = keys.budget(self.budget_round)
        old = [item for key, item in self.asked.items() if item.kind is ItemKind.BUDGET and key != present]
        self._settle(old, Decision(choice=Choice.RETRY))

    def _settle(self, items: list[Item], decision: Decision) -> None:
        for item in items:
            self.decided.setdefault(item.id, events.Decided(item=item.id, decision=decision))

    @property
    def news(self) -> tuple[int, int, int]:
        """It changes with all that may let a waiting run go on: decisions, commands, their tasks' ends."""
        decisions = sum(each.decision.by != "--yes" for each in self.decided.values())
        late_ends = sum(id_ in self.ended_tasks for id_ in self.steering.late)
        return decisions, self.steering.last_command, late_ends

    def crew_of(self, key: str) -> int:
        """The number of the crew under which the key was recorded; the latest, if it has yet to be."""
        return bisect_right(self._crew_starts, self._order.get(key, len(self._order)))

    def first_tier(self, task: Task) -> Tier | None:
        """Its own, unless a person started it afresh with another."""
        first = self.tasks[task.id].first_attempt
        restarts = (each.action for each in self.steering.restarts.get(task.id, []) if each.number == first)
        return next((each.tier for each in restarts if isinstance(each, Retry) and each.tier), task.tier)

    def lost_needs(self, id_: str) -> list[str]:
        """The tasks that this one can't start without, and that won't land."""
        task = self.tasks[id_]
        needed = [] if task.jobs or id_ in self.work else task.row.depends_on
        return [
            each.row.id
            for each in map(self.tasks.get, needed)
            if each and each.end and each.end.state in (TaskState.FAILED, TaskState.SKIPPED)
            if not (isinstance(each.held_by, Skip) and each.held_by.keep_dependents)
        ]

    @property
    def warnings(self) -> list[str]:
        recorded = dict.fromkeys(each.text for each in self._warnings)
        return [*recorded, *self.undelivered.values(), *self._dropped_updates, *self._notices]

    @property
    def undelivered(self) -> dict[str, str]:
        """The warning for each task that a person skipped."""
        skipped = [id_ for id_, task in self.tasks.items() if task.is_skipped_by_hand]
        return {id_: f"{id_} was skipped by a person, so it is not delivered." for id_ in skipped}

    def is_older(self, key: str, other: str) -> bool:
        """Whether both keys are in the journal, and the first came first."""
        return key in self._order and self._order[key] < self._order.get(other, 0)

    @property
    def landed_commits(self) -> list[str]:
        """Those of its tasks, oldest first."""
        return [end.commit for end in self.ended_tasks.values() if end.commit]

    @property
    def own_commits(self) -> set[str]:
        """Every commit at which the run itself has left its branch."""
        # A rebased branch may end in a person's commit, which stays theirs.
        updated = [each.base if each.rewritten else each.commit for each in self.updates]
        return {self.started.base, *self.landed_commits, *(each.commit for each in self.commits), *updated}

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
        return self.stopped.state if self.stopped and not self.steering.is_paused else RunState.INTERRUPTED

    @property
    def waiting(self) -> list[Item]:
        if self.state.ended:
            return []
        open_ = (item for item in self.items.values() if item.id not in self.decided)
        return [item for item in open_ if item.task is None or not self.tasks[item.task].end]

    @property
    def backend_pause(self) -> events.Paused | None:
        """The usage limit or back-off that it is waiting out."""
        pause = self._pause
        return pause if pause and self.state is RunState.RUNNING and pause.until > datetime.now(UTC) else None

    @property
    def paused_until(self) -> datetime | None:
        pause = self.backend_pause
        return pause.until if pause else None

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
