"""`tell`, `skip`, `retry` and `pause`. Each returns a few lines that say what will happen next."""

import json
from collections.abc import Sequence

from crewline.model.decisions import ItemKind
from crewline.model.errors import BadInput
from crewline.model.settings import Tier
from crewline.model.states import RunState, TaskState
from crewline.model.steering import Pause, Retry, Skip, Tell, tasks_of
from crewline.model.text import plain, some
from crewline.runs.project import frozen_json
from crewline.runs.steering.record import Helm, is_before_amendment

_LONGEST_NOTE = 20_000


def tell(helm: Helm, task: str | None, text: str, now: bool = False) -> str:
    view, text = helm.view, plain(text).strip()
    if not text:
        raise BadInput("the note is empty, so nothing was recorded.")
    if len(text) > _LONGEST_NOTE:
        raise BadInput(f"the note is longer than the limit of {_LONGEST_NOTE:,} characters.")

    def choose() -> Tell:
        if task is not None:
            helm.unlanded(task)
        elif view.state is RunState.DONE and all(each.has_landed for each in view.tasks.values()):
            add = f'crewline add {view.id} "…"'
            raise BadInput(f"run {view.id} is done, so nobody would read the note. For more work: {add}")
        return Tell(task=task, text=text, now=now)

    helm.steer(choose)
    if task is None:
        return "Noted, for all work that has not landed."
    if view.tasks[task].end:
        return (
            f"Noted. {task} has ended, so its developer reads the note only after: "
            f"{helm.command('retry', task)}"
        )
    if view.tasks[task].is_taken:
        return f"Noted. You have taken {task}, so its reviewers will check your work against the note."
    still = any(item.task == task for item in view.waiting)
    return (
        f"Noted. {task} won't land before its developer has read the note."
        + " The task still waits for your decision." * still
    )


def skip(helm: Helm, id_: str, keep_dependents: bool = False) -> str:
    action = Skip(task=id_, keep_dependents=keep_dependents)

    def choose() -> Skip:
        if helm.unlanded(id_).held_by == action:
            raise BadInput(f"{id_} is skipped already. To run it after all: {helm.command('retry', id_)}")
        return action

    was_taken = helm.view.task(id_).is_taken
    helm.steer(choose)
    lines = [f"{id_} is skipped, and its work is kept."]
    if was_taken:
        lines.append(
            f"Your own edits are still only in its folder. To hand them in: {helm.command('give', id_)}"
        )
    if dependents := helm.view.unbegun_dependents([id_]):
        fate = "will run without it" if keep_dependents else "are skipped too"
        lines.append(f"The tasks that need it {fate}: {some(dependents)}")
    return "\n".join(lines)


def retry(
    helm: Helm,
    id_: str | None = None,
    fresh: bool = False,
    tier: Tier | None = None,
    unused_edits: Sequence[str] = (),
) -> str:
    """`unused_edits` names the settings that differ in `.ai/`, which the caller tells the person about."""

    def choose() -> Retry:
        ids, has_failed = to_retry(helm) if id_ is None else [id_], helm.view.state is RunState.FAILED
        if id_ is not None:
            _check_retry(helm, id_)
        if not ids and (fresh or tier or not has_failed):
            raise _nothing_to_retry(helm, has_failed)
        return Retry(task_ids=ids, of_run=has_failed, fresh=fresh, tier=tier)

    if not (ids := tasks_of(helm.steer(choose).action)):
        return "The step that failed will run again, with its count of rounds reset."
    start = "from scratch" if fresh else "from the work so far"
    lines = [f"{some(ids)} will run again {start}, with the count of rounds reset."]
    if tier and not (_is_tier_set(helm, tier) or f"tiers.{tier}" in unused_edits):
        lines.append(f"The run's settings have no `tiers.{tier}`, so --tier does not choose another agent.")
    if dependents := helm.view.unbegun_dependents(ids):
        lines.append(f"These tasks will follow: {some(dependents)}")
    return "\n".join(lines)


def _is_tier_set(helm: Helm, tier: Tier) -> bool:
    return tier in json.loads(frozen_json(helm.view))["crew"]["settings"]["tiers"]


def to_retry(helm: Helm) -> list[str]:
    """The tasks that failed or that a person skipped. Their dependents run again without being named."""
    view = helm.view
    return [
        id_
        for id_, task in view.tasks.items()
        if task.end and (task.end.state is TaskState.FAILED or task.is_skipped_by_hand)
        if not is_before_amendment(view, task.step)
    ]


def _check_retry(helm: Helm, id_: str) -> None:
    view, task = helm.view, helm.unlanded(id_)
    helm.check_effects_known(id_)
    if lost := view.lost_needs(id_):
        commands = (
            f"{helm.command('retry', lost[0])}   |   {helm.command('skip', lost[0], '--keep-dependents')}"
        )
        raise BadInput(f"{id_} needs {some(lost)}, which did not land. Use: {commands}")
    if not (task.end or view.state.ended or any(item.task == id_ for item in view.waiting)):
        tell_now = f'{helm.command("tell", id_)} "…" --now'
        raise BadInput(f"{id_} has not stopped, so there is nothing to retry. To correct it: {tell_now}")


def _nothing_to_retry(helm: Helm, has_failed: bool) -> BadInput:
    view = helm.view
    if has_failed:
        return BadInput(f"--fresh and --tier are for tasks, and none failed. Use: {helm.command('retry')}")
    stuck = [
        item.task for item in view.waiting if item.task and item.kind in (ItemKind.STUCK, ItemKind.TAKEN)
    ]
    hint = f" To retry one that waits, name it: {helm.command('retry', stuck[0])}" if stuck else ""
    return BadInput(f"no task of run {view.id} has failed or was skipped.{hint}")


def pause(helm: Helm, now: bool = False) -> str:
    view = helm.view

    def choose() -> Pause:
        if view.state.ended:
            raise BadInput(f"run {view.id} has ended ({view.state}), so there is nothing to pause.")
        return Pause(now=now)

    helm.steer(choose)
    if not view.live:
        return f"Run {view.id} is paused. It was not running."
    calls = "are stopped, and their edits are kept" if now else "finish first"
    return f"Run {view.id} is pausing. Agent calls that are running {calls}."
