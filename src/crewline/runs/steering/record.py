"""Records a steering command, in a single order with the other commands and the driver's landings."""

import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass

from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.decisions import LAPSED, Item, ItemKind
from crewline.model.errors import BadInput
from crewline.model.events import Decided, Event, Reopened, Steered, Warned
from crewline.model.states import RunState
from crewline.model.steering import Action, Add, Pause, Retry, Tell, Update, tasks_of
from crewline.model.text import some
from crewline.runs.ownership import check_own_branch
from crewline.runs.project import Project
from crewline.runs.unrecorded import check_landings_recorded

_LANDING_WAIT_S = 10


@dataclass(frozen=True)
class Helm:
    """What every steering command needs: the run, and who gives the command."""

    project: Project
    view: RunView
    by: str = "person"

    def steer(
        self, choose: Callable[[], Action], more: Callable[[Steered], list[Event]] = lambda _: []
    ) -> Steered:
        """Record the action that `choose` returns, with any events that `more` adds.

        `choose` looks at the view, and may raise `BadInput`. It is called again if another command or a
        landing was recorded first.
        """
        view, deadline = self.view, time.monotonic() + _LANDING_WAIT_S
        while True:
            view.refresh()
            self.check_steerable()
            action = choose()
            if landing := _landings_in_the_way(view, action):
                self._wait_for(f"{some(landing)} is landing just now", deadline)
                continue
            if view.steering.pending_decisions and _is_new_work(view, action):
                self._wait_for(
                    f"the run has not yet acted on your decision on {view.steering.pending_decisions[0]}",
                    deadline,
                )
                continue
            if view.state.ended and not isinstance(action, Tell):
                self._check_branch_is_there()
            if not (isinstance(action, Pause) or view.live or view.steering.claims):
                check_landings_recorded(self.project, view)  # runs of the first release record no claims
            command = Steered(
                number=view.steering.number + 1, action=action, by=self.by, begun=view.begun_lists
            )
            events = [command, *_consequences(view, action), *self._keep_loose_work(action), *more(command)]
            if self.project.journal.append(view.id, *events):
                view.refresh()
                return command

    def check_steerable(self) -> None:
        view = self.view
        check_own_branch(self.project.repo, view)
        new_run = f"To continue from what has landed, start a new run with --base {view.started.branch}."
        if view.is_cancelled or view.state is RunState.CANCELLED:
            raise BadInput(f"run {view.id} was cancelled, and can't be resumed. {new_run}")
        if view.failing is not None:
            raise BadInput(
                f"run {view.id} has failed and undone its effects, so it can't continue. {new_run}"
            )

    def _check_branch_is_there(self) -> None:
        view, branch = self.view, self.view.started.branch
        if not (self.project.is_shared or self.project.repo.tip(branch)):
            back = shlex.join(["git", "branch", branch, view.last_commit])
            raise BadInput(
                f"{branch} was deleted or renamed. To reopen run {view.id}, first restore it: {back}"
            )

    def _keep_loose_work(self, action: Action) -> list[Event]:
        """Save unfinished work of a step after the tasks, which new work would restart, and warn of it."""
        view, work = self.view, self.view.steering.loose_work
        if not (work and _is_new_work(view, action)):
            return []
        ref = self.project.repo.keep("found", work.commit)
        step = keys.step_name(work.key)
        warning = Warned(
            text=f"the step {step} had unfinished work when the run got more to do. "
            f"If the step starts over, that work is kept only in {ref}."
        )
        return [] if warning.once in view.happened else [warning]

    def _wait_for(self, reason: str, deadline: float) -> None:
        what, run = f"{reason}, so nothing was recorded.", self.view.id
        if not self.project.is_live(run):
            raise BadInput(f"{what} First: crewline resume {run}")
        if time.monotonic() > deadline:
            raise BadInput(f"{what} Try again in a moment.")
        time.sleep(0.05)

    def unlanded(self, id_: str) -> TaskView:
        """The task, if a command can still change what happens to it. Otherwise raises `BadInput`."""
        view, task = self.view, self.view.task(id_)
        add = f'To change it, add a task: crewline add {view.id} "…"'
        if task.has_landed:
            raise BadInput(f"{id_} has landed, and a landed task is never redone. {add}")
        if is_before_amendment(view, task.step) and task.end:
            raise BadInput(f"{id_} belongs to the plan from before the spec was amended. {add}")
        return task

    def check_effects_known(self, id_: str) -> None:
        for item in self.view.waiting:
            if item.task == id_ and item.in_doubt:
                show = f"crewline show {self.view.id} {item.id}"
                raise BadInput(
                    f"it is not known whether an effect of {id_} happened. Decide that first: {show}"
                )

    def command(self, name: str, *words: str) -> str:
        return shlex.join(["crewline", name, self.view.id, *words])


def is_before_amendment(view: RunView, task_list: str) -> bool:
    """Whether this `tasks` step belongs to a plan that an amendment of the spec has replaced."""
    return keys.epoch_of(task_list) != keys.epoch(len(view.amendments))


def _landings_in_the_way(view: RunView, action: Action) -> list[str]:
    is_for_all = isinstance(action, Update) or (isinstance(action, Tell) and action.task is None)
    return [id_ for id_ in view.steering.claims if is_for_all or id_ in tasks_of(action)]


def _is_new_work(view: RunView, action: Action) -> bool:
    """Whether the action may change the branch after the steps that follow the tasks have seen it."""
    if isinstance(action, Tell | Pause):
        return False
    return isinstance(action, Add | Update) or any(view.tasks[id_].end for id_ in tasks_of(action))


def _consequences(view: RunView, action: Action) -> list[Event]:
    """The events that follow from an action: outdated items stop waiting, and an ended run reopens."""
    if isinstance(action, Tell | Pause):
        return []
    named = tasks_of(action)
    goes_back = _is_new_work(view, action) or (isinstance(action, Retry) and action.of_run)

    def is_outdated(key: str, item: Item) -> bool:
        if item.in_doubt or item.fault or item.kind is ItemKind.BUDGET or keys.is_baseline(key):
            return False
        if item.task is not None:
            return item.task in named
        return goes_back and not keys.is_of_update(key)

    undecided = {key: item for key, item in view.asked.items() if item.id not in view.decided}
    lapses = [
        Decided(item=item.id, decision=LAPSED) for key, item in undecided.items() if is_outdated(key, item)
    ]
    return [*lapses, *([Reopened(number=view.steering.reopenings + 1)] if view.state.ended else [])]
