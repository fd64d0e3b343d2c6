"""`take` and `give`: a person finishes a task by hand."""

import asyncio
import time
from pathlib import Path

from crewline.engine.context import Ledger
from crewline.jobs.preparation import prepare
from crewline.journal.parts.jobs import JobView
from crewline.journal.state import RunView
from crewline.model import keys
from crewline.model.base import digest
from crewline.model.decisions import Item, ItemKind
from crewline.model.errors import BadInput, Fault
from crewline.model.events import Asked, Event, Steered
from crewline.model.jobs import AgentJob, AgentOutcome, Job, ref_folder
from crewline.model.steering import Give, Take
from crewline.model.text import last_lines, some
from crewline.runs.crews import crews_of
from crewline.runs.exchanges import exchange_of
from crewline.runs.hand_commits import hand_commits
from crewline.runs.sharing import movable_branch, open_run
from crewline.runs.steering.record import Helm
from crewline.workspace.submodule_edits import kept_edits
from crewline.workspace.taken import Taken

_STOP_WAIT_S = 60


def take(helm: Helm, id_: str) -> tuple[Path, list[str]]:
    """Stop the task's agent. Returns a folder with its work so far, and any warnings.

    Taking the task again returns the same folder.
    """
    project, view = helm.project, helm.view

    def choose() -> Take:
        helm.unlanded(id_)
        helm.check_effects_known(id_)
        return Take(task=id_)

    def waiting_item(command: Steered) -> list[Event]:
        key = keys.taken(command.number)
        text = f"it is with a person, in {Taken(project.repo, view.id, command.number).path}"
        item = Item(id=digest(view.id, key, length=8), kind=ItemKind.TAKEN, task=id_, text=text)
        return [Asked(key=key, item=item)]

    helm.check_steerable()
    if not view.task(id_).is_taken:
        helm.steer(choose, waiting_item)
    taken = Taken(project.repo, view.id, view.steering.attempt_of(id_))
    if taken.base:
        return taken.path, []
    earlier = [each.path for each in _folders_of(helm, id_) if each.workspace.unsaved_edits()]
    ungiven = [f"edits that you never handed in are in an earlier folder: {path}" for path in earlier]
    return taken.path, _set_up_folder(helm, id_, taken) + ungiven


def _folders_of(helm: Helm, id_: str) -> list[Taken]:
    """The folders that `take` has made for the task on this machine, oldest first."""
    takes = [each for each in helm.view.steering.restarts.get(id_, []) if each.action == Take(task=id_)]
    return [taken for each in takes if (taken := Taken(helm.project.repo, helm.view.id, each.number)).base]


def _set_up_folder(helm: Helm, id_: str, taken: Taken) -> list[str]:
    project, view = helm.project, helm.view
    base, commit = _work_so_far(helm, id_)
    frozen = crews_of(project, view)[-1]
    limits, folder = frozen.crew.settings.limits, taken.workspace.home / "job"
    job = Job(run=view.id, key="take", task=id_, commit=commit, recipe=frozen.recipe, limits=limits)
    folder.mkdir(parents=True, exist_ok=True)
    failed = asyncio.run(prepare(taken.workspace, job, folder, project.journal))
    taken.hand_over(base)
    return [f"`setup` {failed.verdict} in that folder.\n{last_lines(failed.tail, 15)}"] if failed else []


def _work_so_far(helm: Helm, id_: str) -> tuple[str, str]:
    """The base and the commit of the task's work. Waits for the task's agent to stop."""
    project, view = helm.project, helm.view
    if project.is_shared:
        exchange_of(project, view.id, view.started)[0].get_all()
    outcome = _last_outcome(helm, id_)
    if work := view.work.get(id_):
        # The driver may not yet have recorded the last call's edits as the work.
        return work.base, outcome.commit if outcome and outcome.read == work.commit else work.commit
    if outcome and outcome.commit != outcome.read:
        return outcome.read, outcome.commit
    tip = _tip(helm)
    return tip, tip


def _last_outcome(helm: Helm, id_: str) -> AgentOutcome | None:
    project, view, deadline = helm.project, helm.view, time.monotonic() + _STOP_WAIT_S
    while (call := _last_call(view, id_)) and not call.finished:
        if lock := project.journal.lock(view.id, 0.2):  # no driver is left to record it
            try:
                view.refresh()
                if not call.finished:
                    return _adopt_cut_off_call(helm, call)
            finally:
                lock.release()
        elif time.monotonic() > deadline:  # the driver dropped the call, as it does with a queued one
            return None
        view.refresh()
    return AgentOutcome.model_validate(call.finished.value) if call and call.finished else None


def _last_call(view: RunView, id_: str) -> JobView | None:
    task = view.tasks[id_]
    calls = [job for job in task.jobs if job.prompt and job.steering >= task.first_attempt]
    return calls[-1] if calls else None


def _adopt_cut_off_call(helm: Helm, call: JobView) -> AgentOutcome | None:
    """What a call left when its driver died. The next driver finds the same, and records it."""
    project, view = helm.project, helm.view
    if not call.given:
        return None
    job = AgentJob.model_validate_json(project.journal.get(call.given))
    with open_run(project, crews_of(project, view), Ledger(view)) as run:
        return asyncio.run(run.executor.adopt(job))


def give(helm: Helm, id_: str, ref: str | None = None) -> str:
    """Hand in the files of the folder that `take` made; or with `ref`, that commit's."""
    project, view, repo = helm.project, helm.view, helm.project.repo

    def check() -> None:
        helm.check_steerable()
        helm.unlanded(id_)
        helm.check_effects_known(id_)

    check()
    tip = _tip(helm)
    given = _from_folder(helm, id_) if ref is None else _from_commit(helm, id_, ref, tip)
    if not (changed := repo.changed(given.base, given.commit)):
        again = f"To return the task to its developer: {helm.command('retry', id_)}"
        raise BadInput(f"your work changes no file of the run's branch, so there is nothing to give. {again}")
    repo.keep(ref_folder(view.id, id_), given.commit)
    if project.is_shared:
        exchange_of(project, view.id, view.started)[0].send(given.commit)

    def choose() -> Give:
        check()
        return given

    lines = [f"{id_} has your work, which changes {some(changed)}.", "It will be proven and reviewed."]
    if not given.was_on_branch:
        helm.steer(choose)
        return "\n".join(lines)
    if helm.by != "person":
        raise BadInput(f"only a person can take commits off {view.started.branch}.")
    _take_off_branch(helm, tip, given.base)
    try:
        helm.steer(choose)
    except BadInput:
        movable_branch(project, view).move(tip, given.base)
        raise
    lines.append(
        f"Your commits (up to {tip[:8]}) were taken off {view.started.branch}. Their changes land with {id_}."
    )
    return "\n".join(lines)


def _from_folder(helm: Helm, id_: str) -> Give:
    taken = next(reversed(_folders_of(helm, id_)), None)
    if not (taken and taken.base):
        commands = f"{helm.command('take', id_)}   |   {helm.command('give', id_, '--from')} REF"
        raise BadInput(
            f"{id_} was not taken on this machine, so there is no folder to hand in. Use: {commands}"
        )
    commit = taken.workspace.snapshot()
    if edits := kept_edits(taken.workspace.repo, taken.workspace.memory.commit, commit):
        raise BadInput(
            f"changes to a submodule can't land ({'; '.join(edits.values())}). "
            f"Move them from {taken.path} to the submodule's own repository, and give the task again."
        )
    return Give(task=id_, base=taken.base, commit=commit)


def _from_commit(helm: Helm, id_: str, ref: str, tip: str) -> Give:
    view, repo = helm.view, helm.project.repo
    commit = repo.resolve(ref)
    base = repo.git.text("merge-base", tip, commit, ok=(0, 1))
    if not base:
        raise BadInput(f"{ref} shares no history with {view.started.branch}.")
    by_hand, work = hand_commits(repo, view), view.work.get(id_)
    if commit == tip and by_hand and not view.pulls:
        base = repo.resolve(f"{by_hand[-1]}^")
    elif commit == base:
        skip = helm.command("skip", id_, "--keep-dependents")
        raise BadInput(f"{view.started.branch} already contains {ref}. If that finishes {id_}: {skip}")
    elif work and repo.contains(commit, work.base) and not repo.contains(base, work.base):
        base = work.base  # the branch was rebased since
    message = repo.git.text("log", "-1", "--no-show-signature", "--format=%B", commit)
    return Give(task=id_, base=base, commit=commit, summary=message, was_on_branch=commit == tip)


def _take_off_branch(helm: Helm, tip: str, base: str) -> None:
    """Take a person's commits off the end of the run's branch, so that they can land as a proven task."""
    try:
        has_moved = movable_branch(helm.project, helm.view).move(base, tip)
    except Fault as fault:
        raise BadInput(str(fault)) from None
    if not has_moved:
        raise BadInput(f"{helm.view.started.branch} moved just now, so nothing was recorded. Try again.")


def _tip(helm: Helm) -> str:
    return movable_branch(helm.project, helm.view).tip() or helm.view.base
