"""Which steering forms the board offers for a run or a task. Each command still makes its own checks."""

from crewline.journal.state import RunView
from crewline.model.standing import Relation, Standing
from crewline.model.states import RunState
from crewline.runs.steering.commands import to_retry
from crewline.runs.steering.record import Helm, is_before_amendment


def offers(helm: Helm, standing: Standing, task: str | None) -> set[str]:
    """The names of the commands that can apply to the task, or with None to the run."""
    view = helm.view
    if view.is_cancelled or view.state is RunState.CANCELLED:
        return set()
    applies = {"resume": _needs_a_driver(view)}
    if view.failing is None:
        applies |= _for_run(helm, standing) if task is None else _for_task(view, task)
    return {name for name in applies if applies[name]}


def _needs_a_driver(view: RunView) -> bool:
    if view.state.ended or view.live:
        return False
    return view.state is RunState.INTERRUPTED or view.has_undriven_news or not view.waiting


def _for_run(helm: Helm, standing: Standing) -> dict[str, bool]:
    view = helm.view
    has_branch = not view.started.is_of_a_snapshot and standing.relation is not Relation.MERGED
    return {
        "pause": view.live and not view.steering.is_paused,
        "tell": not view.state.ended,
        "retry": view.state is RunState.FAILED or bool(to_retry(helm)),
        "add": _takes_tasks(view),
        "update": has_branch and not view.steering.open_updates,
        "crew": not view.live and view.state is not RunState.DONE,
    }


def _for_task(view: RunView, id_: str) -> dict[str, bool]:
    task = view.tasks[id_]
    if task.has_landed or (task.end and is_before_amendment(view, task.step)):
        return {"add": _takes_tasks(view)}
    items = [item for item in view.waiting if item.task == id_]
    effects_are_known = not any(item.in_doubt for item in items)
    has_stopped = bool(task.end or view.state.ended or items)
    return {
        "tell": True,
        "skip": not task.is_skipped_by_hand,
        "retry": effects_are_known and has_stopped and not view.lost_needs(id_),
        "take": effects_are_known and not task.is_taken,
        "give": effects_are_known and task.is_taken,
    }


def _takes_tasks(view: RunView) -> bool:
    return any(not is_before_amendment(view, task.step) for task in view.tasks.values())
