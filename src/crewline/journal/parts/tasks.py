"""A run's tasks, and how steering commands change them."""

import time
from dataclasses import dataclass, field

from crewline.journal.parts.branch import BranchHistory
from crewline.journal.parts.jobs import Jobs, JobView, total_cost
from crewline.journal.steering import Steering
from crewline.model import events, keys
from crewline.model.decisions import ItemKind
from crewline.model.settings import Tier
from crewline.model.states import TaskState
from crewline.model.steering import Add, Give, Retry, Skip, Take, tasks_of
from crewline.model.task import Task


@dataclass
class TaskView:
    row: events.TaskRow
    step: str
    """The task list that the task belongs to."""
    first_attempt: int = 0
    """The attempt that last started afresh. The task uses nothing from earlier attempts."""
    end: events.TaskEnded | None = None
    jobs: list[JobView] = field(default_factory=list)
    held_by: Skip | Take | None = None
    """The command by which a person keeps agents away from the task."""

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
        """The time during which at least one of the task's jobs was running."""
        total = reached = 0.0
        for job in self.jobs:
            end = job.ended or time.time()
            total += max(0, end - max(job.started, reached))
            reached = max(reached, end)
        return total


class Tasks(Jobs, BranchHistory):
    def __init__(self) -> None:
        Jobs.__init__(self)
        BranchHistory.__init__(self)
        self.steering = Steering()
        self.tasks: dict[str, TaskView] = {}
        self.begun_lists: list[str] = []
        """The task lists that the run has reached, in order."""
        self.was_driven = False
        self.open_tasks: set[str] = set()
        self.ended_tasks: dict[str, events.TaskEnded] = {}
        """The tasks' endings, in the order in which they happened."""
        self.work: dict[str | None, events.WorkKept] = {}
        self.proofs: dict[str | None, object] = {}
        """Each task's last proof, for as long as its work is unchanged."""
        self.objections: list[events.SentBack] = []
        self.amendments: list[events.Amended] = []

    def _fold_tasks(self, event: events.Event) -> None:
        match event:
            case events.JobStarted() if event.task is not None:
                self.tasks[event.task].jobs.append(self.jobs[event.key])
                self._begin_list(self.tasks[event.task].step)
            case events.StepFinished() if keys.is_proof(event.key) and event.key not in self.jobs:
                self.proofs[event.task] = event.value
            case events.Asked() if event.item.task is not None and event.item.kind is not ItemKind.TAKEN:
                self._begin_list(self.tasks[event.item.task].step)
            case events.DriveStarted():
                self.was_driven = True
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
            case events.Steered():
                self._fold_command(event)
            case events.Updated():
                for end in [end for end in self.ended_tasks.values() if end.commit]:
                    self._end_task(end)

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
        self.tasks[end.task].end = self.ended_tasks[end.task] = self._with_current_commit(end)
        self.open_tasks.discard(end.task)
        self.steering.claims.pop(end.task, None)

    def _fold_command(self, command: events.Steered) -> None:
        action = command.action
        if isinstance(action, Add):
            self._list_task(events.TaskRow.of(action.new), action.step)
        if isinstance(action, Skip | Retry | Take | Give):
            named = tasks_of(action)
            is_lost = isinstance(action, Skip) and not action.keep_dependents
            for id_ in [*named, *([] if is_lost else self.unbegun_dependents(named))]:
                self._restart_task(self.tasks[id_], command, is_named=id_ in named)

    def unbegun_dependents(self, ids: list[str]) -> list[str]:
        """The tasks that depend on these, directly or not, and that are skipped or have yet to start."""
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
                self._end_task(events.TaskEnded(task=id_, state=state, reason=f"{command.who} skipped it"))
            case Take() as take:
                task.held_by = take
            case Give(base=base, commit=commit):
                self.proofs.pop(id_, None)
                self.work[id_] = events.WorkKept(key="", task=id_, base=base, commit=commit)
            case Retry(fresh=True):
                task.first_attempt = command.number
                self.proofs.pop(id_, None)
                self.work.pop(id_, None)

    def first_tier(self, task: Task) -> Tier | None:
        """The tier at which the task starts: its own, unless `retry --fresh --tier` chose another."""
        first = self.tasks[task.id].first_attempt
        restarts = (each.action for each in self.steering.restarts.get(task.id, []) if each.number == first)
        return next((each.tier for each in restarts if isinstance(each, Retry) and each.tier), task.tier)

    def lost_needs(self, id_: str) -> list[str]:
        """The dependencies that keep this task from starting, because they failed or were skipped."""
        task = self.tasks[id_]
        needed = [] if task.jobs or id_ in self.work else task.row.depends_on
        return [
            each.row.id
            for each in map(self.tasks.get, needed)
            if each and each.end and each.end.state in (TaskState.FAILED, TaskState.SKIPPED)
            if not (isinstance(each.held_by, Skip) and each.held_by.keep_dependents)
        ]

    def settled_updates(self, task_list: str) -> int:
        """How many updates needed the developer while this was the latest task list that had begun."""
        numbers = {each.number for each in self.updates if each.settled}
        return sum(
            each.number in numbers and each.begun[-1:] == [task_list] for each in self.steering.commands
        )

    @property
    def landed_commits(self) -> list[str]:
        """The commits of the run's tasks, oldest first."""
        return [end.commit for end in self.ended_tasks.values() if end.commit]
