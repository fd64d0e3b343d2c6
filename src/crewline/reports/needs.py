"""What needs a person besides the waiting items: each cause, with the commands that mend it."""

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
from crewline.reports.advice import Way, after_a_mend, can_go_on, task_command
from crewline.reports.lines import counted

_BAD_TEMPLATE = "can't be filled in"
_CLOSED_PULL = "its pull request was closed"
_LONGEST_INPUT = 80
_MOST_OFFERS = 3


@dataclass(frozen=True)
class Need:
    text: str
    """Its first line stands alone."""
    ways: list[Way]


def needs_of(view: RunView, standing: Standing) -> list[Need]:
    return [
        *_ended_tasks(view),
        *_skipped_dependents(view),
        *_stopped_run(view, standing),
        *_hand_commits(view, standing),
        *_conflict(view, standing),
    ]


def can_retry(view: RunView, task: TaskView) -> bool:
    """A task that ended before the spec was amended has been planned anew."""
    return can_go_on(view) and keys.epoch_of(task.step) == keys.epoch(len(view.amendments))


def _ended_tasks(view: RunView) -> Iterator[Need]:
    for id_, task in view.tasks.items():
        if task.end and task.end.state in (TaskState.FAILED, TaskState.CANCELLED):
            fate = "failed" if task.end.state is TaskState.FAILED else "was cancelled"
            yield Need(f"{id_} {fate}: {task.end.reason}", _ways_on(view, task))


def _ways_on(view: RunView, task: TaskView) -> list[Way]:
    assert task.end
    if not can_retry(view, task):
        return _by_a_new_task(view)
    id_, reason = task.row.id, task.end.reason or ""
    retry, take, skip = (task_command(view, name, id_) for name in ("retry", "take", "skip"))
    if task.end.state is TaskState.CANCELLED:
        return [Way("Reopen its issue, then", [retry])]
    if _BAD_TEMPLATE in reason:
        return [after_a_mend(view, id_, "Mend the prompt"), Way("Or", [skip])]
    if reason.startswith(_CLOSED_PULL):
        return [Way("To open a new one", [retry]), Way("Or", [skip])]
    asked = [item.id for item in view.items.values() if item.task == id_]
    is_cut = asked and reason.startswith("rejected: ")  # to the first line of the item
    looks = [f"crewline show {view.id} {asked[-1]}" if is_cut else task_command(view, "log", id_)]
    looks += [task_command(view, "diff", id_)] if id_ in view.work else []
    return [Way("See it", looks), Way("Go on", [retry, take, skip])]


def _by_a_new_task(view: RunView) -> list[Way]:
    """Empty if the run can't go on. Its own need then says how to start anew."""
    add = f'crewline add {view.id} "…"'
    return [Way("If the amended spec still needs it", [add])] if can_go_on(view) else []


def _skipped_dependents(view: RunView) -> Iterator[Need]:
    """One need for each task at the root, however many were lost with it."""
    by_root: dict[str, list[str]] = defaultdict(list)
    roots: dict[str, list[str]] = {}
    for id_, end in view.ended_tasks.items():  # a task is skipped only after those that it needs have ended
        if id_ in view.tasks and end.state is TaskState.SKIPPED and not view.tasks[id_].is_skipped_by_hand:
            found = (root for lost in view.lost_needs(id_) for root in roots.get(lost) or [lost])
            roots[id_] = list(dict.fromkeys(found))
            if not roots[id_]:
                yield Need(f"{id_} is skipped: {end.reason}", _ways_on(view, view.tasks[id_]))
            for root in roots[id_]:
                by_root[root].append(id_)
    for root, ids in by_root.items():
        cause = "is skipped: it needs" if len(ids) == 1 else "are skipped: they need"
        commands = [task_command(view, "retry", root), task_command(view, "skip", root, "--keep-dependents")]
        ways = [Way("Go on", commands)] if can_retry(view, view.tasks[root]) else _by_a_new_task(view)
        yield Need(f"{some(ids)} {cause} {root}, which did not land.", ways)


def _stopped_run(view: RunView, standing: Standing) -> Iterator[Need]:
    resume = [Way("Go on", [f"crewline resume {view.id}"])]
    match view.state:
        case RunState.FAILED:
            reason = (view.stopped and view.stopped.reason) or ""
            yield Need(f"The run failed: {reason}{_cut_off(view)}", _after_failure(view, standing, reason))
        case RunState.CANCELLED:
            yield Need(f"The run was cancelled, which is for good.{_cut_off(view)}", [_anew(view, standing)])
        case RunState.RUNNING:
            pass
        case _ if view.steering.is_paused:
            yield Need("The run is paused.", resume)
        case _ if view.has_undriven_news:
            yield Need("The run has not taken in your last decision or command yet.", resume)
        case RunState.INTERRUPTED:
            yield Need("The run is interrupted: no process is driving it.", resume)


def _cut_off(view: RunView) -> str:
    ids = [id_ for id_ in view.tasks if id_ in view.open_tasks]
    return f"\nThat cancelled {some(ids)}." if ids else ""


def _after_failure(view: RunView, standing: Standing, reason: str) -> list[Way]:
    if not can_go_on(view):
        return [_anew(view, standing)]
    if _BAD_TEMPLATE in reason:
        return [after_a_mend(view, None, "Mend the prompt")]
    failed = [id_ for id_, end in view.ended_tasks.items() if end.state is TaskState.FAILED]
    if failed and view.undelivered:  # a plain `retry` would also run what the person chose to skip
        return [Way(f"After you retry or skip {some(failed)}", [f"crewline resume {view.id}"])]
    too = f", with {some([*view.undelivered])} too" if view.undelivered else ""
    return [Way(f"Go on{too}", [f"crewline retry {view.id} --resume"])]


def _anew(view: RunView, standing: Standing) -> Way:
    started = view.started
    is_short = len(started.input) <= _LONGEST_INPUT and started.input.isprintable()
    text = shlex.quote(started.input) if is_short and not started.input.startswith("-") else '"…"'
    command = f"crewline run {shlex.quote(started.workflow)}" + (f" {text}" if started.input else "")
    if not (view.landed_commits or view.commits) or standing.relation is Relation.MERGED:
        return Way("To start anew", [command])
    base = standing.branch or standing.tip or started.branch
    return Way("To start anew from what has landed", [f"{command} --base {shlex.quote(base)}"])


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
    ways = [Way(f"If that finishes {id_}", [task_command(view, name, id_, *options)]) for id_ in stopped]
    if ways:
        commits = counted(len(standing.hand_commits), "commit")
        yield Need(f"{standing.branch} ends with {commits} made by hand.", ways[:_MOST_OFFERS])


def _conflict(view: RunView, standing: Standing) -> Iterator[Need]:
    if standing.relation is Relation.CONFLICTING and not view.steering.open_updates:
        text = (
            f"{standing.home} has moved, and the branch conflicts with it in {some([*standing.conflicts])}."
        )
        is_usual = not view.updates or standing.home == view.started.base_ref
        update = ["crewline", "update", view.id, *([] if is_usual else ["--onto", standing.home or ""])]
        yield Need(text, [Way("Go on", [shlex.join(update)])] if can_go_on(view) else [])
