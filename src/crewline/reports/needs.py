"""Problems that need a person but are not waiting items, such as a failed task, each with what to do."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from crewline.journal.parts.tasks import TaskView
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.standing import Relation, Standing
from crewline.model.states import RunState, TaskState
from crewline.model.text import some
from crewline.reports.advice import Advice, after_fixing_crew, can_continue, task_command
from crewline.reports.wording import counted, state_phrase

# A failure's reason is stored only as text, so these must match the wording where it is raised.
_BAD_TEMPLATE = "can't be filled in"
_CLOSED_PULL = "its pull request was closed"
_LONGEST_INPUT = 80
_MOST_OFFERS = 3


@dataclass(frozen=True)
class Need:
    """One problem, and the advice on it."""

    text: str
    """What happened. The first line makes sense by itself."""
    advice: list[Advice]


def needs_of(view: RunView, standing: Standing) -> list[Need]:
    return [
        *_ended_tasks(view),
        *_skipped_dependents(view),
        *_stopped_run(view, standing),
        *_hand_commits(view, standing),
        *_conflict(view, standing),
    ]


def can_retry(view: RunView, task: TaskView) -> bool:
    """False if the run can't continue, or the task belongs to a plan that an amendment has replaced."""
    return can_continue(view) and keys.epoch_of(task.step) == keys.epoch(len(view.amendments))


def _ended_tasks(view: RunView) -> Iterator[Need]:
    for id_, task in view.tasks.items():
        if task.end and task.end.state in (TaskState.FAILED, TaskState.CANCELLED):
            yield Need(
                f"{id_} {state_phrase(task.end.state)}: {task.end.reason}", _advice_on_task(view, task)
            )


def _advice_on_task(view: RunView, task: TaskView) -> list[Advice]:
    assert task.end
    if not can_retry(view, task):
        return _add_instead(view)
    id_, reason = task.row.id, task.end.reason or ""
    retry, take, skip = (task_command(view, name, id_) for name in ("retry", "take", "skip"))
    if task.end.state is TaskState.CANCELLED:
        return [Advice("Reopen its issue, then", [retry])]
    if _BAD_TEMPLATE in reason:
        return [after_fixing_crew(view, id_, "Fix the prompt's template"), Advice("Or", [skip])]
    if reason.startswith(_CLOSED_PULL):
        return [Advice("To open a new pull request", [retry]), Advice("Or", [skip])]
    asked = [item.id for item in view.items.values() if item.task == id_]
    # The reason for a rejection has only the item's first line, so point to the whole item.
    was_rejected = asked and reason.startswith("rejected: ")
    looks = [f"crewline show {view.id} {asked[-1]}" if was_rejected else task_command(view, "log", id_)]
    looks += [task_command(view, "diff", id_)] if id_ in view.work else []
    return [Advice("See it", looks), Advice("Continue", [retry, take, skip])]


def _add_instead(view: RunView) -> list[Advice]:
    """Advice for a task that can't be retried. Empty if the run can't continue, which is reported apart."""
    add = f'crewline add {view.id} "…"'
    return [Advice("If the amended spec still needs it", [add])] if can_continue(view) else []


def _skipped_dependents(view: RunView) -> Iterator[Need]:
    """One need for each task that did not land, naming all the tasks that were skipped because of it."""
    by_root: dict[str, list[str]] = defaultdict(list)
    roots: dict[str, list[str]] = {}
    for id_, end in view.ended_tasks.items():  # a task is skipped only after those that it needs have ended
        if id_ in view.tasks and end.state is TaskState.SKIPPED and not view.tasks[id_].is_skipped_by_hand:
            found = (root for lost in view.lost_needs(id_) for root in roots.get(lost) or [lost])
            roots[id_] = list(dict.fromkeys(found))
            if not roots[id_]:
                yield Need(f"{id_} is skipped: {end.reason}", _advice_on_task(view, view.tasks[id_]))
            for root in roots[id_]:
                by_root[root].append(id_)
    for root, ids in by_root.items():
        cause = "is skipped: it needs" if len(ids) == 1 else "are skipped: they need"
        commands = [task_command(view, "retry", root), task_command(view, "skip", root, "--keep-dependents")]
        advice = [Advice("Continue", commands)] if can_retry(view, view.tasks[root]) else _add_instead(view)
        yield Need(f"{some(ids)} {cause} {root}, which did not land.", advice)


def _stopped_run(view: RunView, standing: Standing) -> Iterator[Need]:
    resume = [Advice("Continue", [f"crewline resume {view.id}"])]
    match view.state:
        case RunState.FAILED:
            reason = (view.stopped and view.stopped.reason) or ""
            yield Need(
                f"The run failed: {reason}{_cancelled_tasks(view)}", _after_failure(view, standing, reason)
            )
        case RunState.CANCELLED:
            yield Need(
                f"The run was cancelled, and can't be resumed.{_cancelled_tasks(view)}",
                [_start_over(view, standing)],
            )
        case RunState.RUNNING:
            pass
        case _ if view.steering.is_paused:
            yield Need("The run is paused.", resume)
        case _ if view.has_undriven_news:
            yield Need(
                "Your last decision or command is recorded, but the run has not acted on it yet.", resume
            )
        case RunState.INTERRUPTED:
            yield Need("The run is interrupted: no crewline process is working on it.", resume)


def _cancelled_tasks(view: RunView) -> str:
    ids = [id_ for id_ in view.tasks if id_ in view.open_tasks]
    return f"\nThese tasks were left unfinished: {some(ids)}." if ids else ""


def _after_failure(view: RunView, standing: Standing, reason: str) -> list[Advice]:
    if not can_continue(view):
        return [_start_over(view, standing)]
    if _BAD_TEMPLATE in reason:
        return [after_fixing_crew(view, None, "Fix the prompt's template")]
    failed = [id_ for id_, end in view.ended_tasks.items() if end.state is TaskState.FAILED]
    if failed and view.undelivered:  # a plain `retry` would also run what the person chose to skip
        return [Advice(f"After you retry or skip {some(failed)}", [f"crewline resume {view.id}"])]
    too = f" (this also runs what you skipped: {some([*view.undelivered])})" if view.undelivered else ""
    return [Advice(f"Continue{too}", [f"crewline retry {view.id} --resume"])]


def _start_over(view: RunView, standing: Standing) -> Advice:
    started = view.started
    is_short = len(started.input) <= _LONGEST_INPUT and started.input.isprintable()
    text = shlex.quote(started.input) if is_short and not started.input.startswith("-") else '"…"'
    command = f"crewline run {shlex.quote(started.workflow)}" + (f" {text}" if started.input else "")
    if not (view.landed_commits or view.commits) or standing.relation is Relation.MERGED:
        return Advice("To start a new run", [command])
    base = standing.branch or standing.tip or started.branch
    return Advice("To start a new run from what has landed", [f"{command} --base {shlex.quote(base)}"])


def _hand_commits(view: RunView, standing: Standing) -> Iterator[Need]:
    if not (standing.hand_commits and standing.branch):
        return
    stopped = [
        id_
        for id_, (state, _) in view.task_states().items()
        if state in (TaskState.WAITING, TaskState.FAILED) and can_retry(view, view.tasks[id_])
    ]
    # Commits that may have been pushed can't be taken off the branch.
    name, options = ("skip", ["--keep-dependents"]) if view.pulls else ("give", ["--from", standing.branch])
    advice = [
        Advice(f"If your work finishes {id_}", [task_command(view, name, id_, *options)]) for id_ in stopped
    ]
    if advice:
        commits = counted(len(standing.hand_commits), "commit")
        yield Need(f"{standing.branch} ends with {commits} made by hand.", advice[:_MOST_OFFERS])


def _conflict(view: RunView, standing: Standing) -> Iterator[Need]:
    if standing.relation is Relation.CONFLICTING and not view.steering.open_updates:
        text = (
            f"{standing.home} has moved, "
            f"and the run's branch conflicts with it in {some([*standing.conflicts])}."
        )
        is_usual = not view.updates or standing.home == view.started.base_ref
        update = ["crewline", "update", view.id, *([] if is_usual else ["--onto", standing.home or ""])]
        yield Need(text, [Advice("To resolve that", [shlex.join(update)])] if can_continue(view) else [])
