"""The state of a run, folded from its events."""

from datetime import UTC, datetime

from crewline.journal.journal import Journal, Logged
from crewline.journal.parts.items import Items
from crewline.journal.parts.tasks import Tasks, TaskView
from crewline.journal.parts.warnings import Warnings
from crewline.journal.steering import Note
from crewline.model import events, keys
from crewline.model.decisions import LAPSED, Choice, Decision, Item, ItemKind
from crewline.model.errors import BadInput, suggestion
from crewline.model.states import RunState, TaskState
from crewline.model.steering import Give, Pause, Take
from crewline.model.text import headline, some


class RunView(Tasks, Items, Warnings):
    """Everything that the journal says about one run. The engine, the commands and the board all read it."""

    started: events.RunStarted
    started_at: float

    def __init__(self, journal: Journal, run: str) -> None:
        for part in (Tasks, Items, Warnings):
            part.__init__(self)
        self.journal, self.id = journal, run
        self.live = False
        """Whether a process is driving the run. The events can't tell, so the caller sets this."""
        self.seq = 0
        self.last_at = 0.0
        self.happened: set[str] = set()
        """The `once` names of the events so far."""
        self.stopped: events.DriveStopped | None = None
        self.has_undriven_news = False
        """A person has decided or commanded something since a driver last started or stopped."""
        self.is_cancelled = False
        self.failing: str | None = None
        """Why the run is failing, once it has begun to undo its effects."""
        self._pause: events.Paused | None = None
        self.effects: list[events.Effected] = []
        self.documents: list[events.Drafted] = []

    def refresh(self) -> list[Logged]:
        """Fold the events that are new in the journal, and return them."""
        new = self.journal.read(self.id, after=self.seq)
        for logged in new:
            self.absorb(logged.event, logged.at)
            self.seq = logged.seq
        return new

    def absorb(self, event: events.Event, at: float) -> None:
        """Fold one event. The writer of a once-only event may call this directly, without reading it back."""
        if once := event.once:
            if once in self.happened:
                return
            self.happened.add(once)
        self._fold_run(event, at)
        self._fold_jobs(event, at)
        self._fold_branch(event)
        self._fold_steering(event, at)
        self._fold_tasks(event)
        self._fold_items(event)
        self._fold_warnings(event)
        self._fold_news(event)
        self._fold_closing_steps(event)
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
            case events.Effected():
                self.effects.append(event)
            case events.Drafted():
                self.documents.append(event)

    def _fold_news(self, event: events.Event) -> None:
        match event:
            case events.DriveStarted() | events.DriveStopped():
                self.has_undriven_news = False
            case events.Steered(action=Take() | Pause()) | events.Decided(decision=Decision(by=LAPSED.by)):
                pass
            case (
                events.Steered()
                | events.Decided()
                | events.BudgetSet()
                | events.Amended()
                | events.CrewChanged()
            ):
                self.has_undriven_news = True

    def _fold_closing_steps(self, event: events.Event) -> None:
        """Track the answers and the work that would be lost if the steps after a task list ran again."""
        steering = self.steering
        match event:
            case events.Decided(decision=Decision(choice=Choice.REJECT | Choice.ANSWER, text=text)) if text:
                item = self.items[event.item]
                if item.task is None and self.begun_lists and item.kind is not ItemKind.BUDGET:
                    steering.pending_decisions.append(item.id)
                    words = f"Q: {item.text}\nA: {text}" if item.kind is ItemKind.QUESTION else text
                    steering.closing_words.append(Note(steering.last_command, None, words))
            case events.JobStarted(task=None, prompt=str()) | events.TasksListed():
                steering.pending_decisions = []
            case events.DriveStopped() if event.state is not RunState.INTERRUPTED:
                steering.pending_decisions = []
            case events.WorkKept(task=None) if not keys.is_of_update(event.key):
                steering.loose_work = event if event.base != event.commit else None
            case events.Committed():
                steering.loose_work = None

    def _fold_steering(self, event: events.Event, at: float) -> None:
        steering = self.steering
        match event:
            case events.Steered():
                steering.fold_command(event)
            case events.Claimed():
                steering.fold_claim(event)
            case events.Released():
                steering.claims = {task: key for task, key in steering.claims.items() if key != event.key}
            case events.Reopened():
                steering.reopenings, steering.reopened_at = event.number, at
                self.stopped = events.DriveStopped(state=RunState.INTERRUPTED)
            case events.DriveStarted() if event.lifts_pause >= steering.paused_by:
                steering.paused_by = 0
            case events.Updated() | events.UpdateDropped():
                del steering.open_updates[event.number]

    @property
    def news(self) -> tuple[int, int, int]:
        """A value that changes whenever a waiting run may be able to continue.

        It covers decisions, steering commands, and the ends of the tasks that commands added or restarted.
        """
        decisions = sum(each.decision.by != "--yes" for each in self.decided.values())
        late_ends = sum(id_ in self.ended_tasks for id_ in self.steering.late)
        return decisions, self.steering.last_command, late_ends

    @property
    def warnings(self) -> list[str]:
        recorded = dict.fromkeys(each.text for each in self._warnings)
        left = [*self.undelivered.values(), *self._unlanded_given_commits(), *self._unread_notes()]
        return [*recorded, *left, *self._dropped_updates, *self._notices]

    def _unlanded_given_commits(self) -> list[str]:
        """Warnings about commits that `give --from` took off the branch for a task that did not land."""
        given = [each.action for each in self.steering.commands if isinstance(each.action, Give)]
        return [
            f"your commits up to {each.commit[:12]} were taken off the branch for {each.task}, "
            "which has not landed."
            for each in given
            if each.was_on_branch and (end := self.ended_tasks.get(each.task)) and not end.commit
        ]

    def _unread_notes(self) -> list[str]:
        notes = [note for note in self.steering.notes if note.task is None and self.state is RunState.DONE]
        last_read = max((job.steering for job in self.jobs.values()), default=0) if notes else 0
        unread = [note for note in notes if note.number > last_read]
        return [f"no agent was called after this note: {headline(note.text)}" for note in unread]

    @property
    def undelivered(self) -> dict[str, str]:
        """The warning for each task that a person skipped."""
        skipped = [id_ for id_, task in self.tasks.items() if task.is_skipped_by_hand]
        who = {id_: self.steering.restarts[id_][-1].who for id_ in skipped}
        return {id_: f"{id_} was skipped by {who[id_]}, so it is not delivered." for id_ in skipped}

    @property
    def own_commits(self) -> set[str]:
        """Every commit at which the run itself has left its branch."""
        # A rebased branch may end in a person's commit, which stays theirs.
        updated = [each.base if each.rewritten else each.commit for each in self.updates]
        return {self.started.base, *self.landed_commits, *(each.commit for each in self.commits), *updated}

    def close_jobs(self) -> None:
        """Mark the jobs that a dead driver left open as having ended with its last event."""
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
        """The usage limit or back-off that the run is waiting out."""
        pause = self._pause
        return pause if pause and self.state is RunState.RUNNING and pause.until > datetime.now(UTC) else None

    @property
    def paused_until(self) -> datetime | None:
        pause = self.backend_pause
        return pause.until if pause else None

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
        dependencies = (self.tasks[id_] for id_ in task.row.depends_on)
        if needs := [each.row.id for each in dependencies if not (each.end or each.row.done)]:
            return TaskState.PENDING, f"it needs {some(needs)}"
        return TaskState.PENDING, waits.get(None)
