"""Gives the engine its executor and branch: local ones, or with a shared database, queues and the remote."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from crewline.engine.calls.making import may_start
from crewline.engine.context import Ledger, Run
from crewline.git.branch import Branch, SharedBranch
from crewline.git.collecting import held_ref
from crewline.git.machine import unlock_after_move
from crewline.jobs.ahead import ahead_folder
from crewline.jobs.executor import LocalExecutor
from crewline.jobs.preparation import conversations_folder
from crewline.journal.state import RunView
from crewline.model.errors import Fault
from crewline.model.frozen import Frozen
from crewline.model.states import RunState
from crewline.runs.exchanges import exchange_of
from crewline.runs.project import Project
from crewline.workspace.files import remove


@contextlib.contextmanager
def open_run(project: Project, crews: list[Frozen], ledger: Ledger) -> Iterator[Run]:
    """The engine's `Run`, for the length of one drive. Meanwhile git can't collect the run's commits."""
    view = ledger.state
    unlock_after_move(project.repo, view.started.branch)
    with project.repo.holder.holding(view.id), _with_executor(project, crews, ledger) as run:
        yield run
    # The branch keeps the landed commits. A task that did not land needs its own for a retry.
    if view.state is RunState.DONE and all(end.commit for end in view.ended_tasks.values()):
        with contextlib.suppress(Fault, OSError):  # the ref then stays, which does no harm
            project.repo.objects.delete_ref(held_ref(view.id))


@contextlib.contextmanager
def _with_executor(project: Project, crews: list[Frozen], ledger: Ledger) -> Iterator[Run]:
    repo, started, frozen, earlier = project.repo, ledger.state.started, crews[-1], tuple(crews[:-1])
    if not project.is_shared:
        executor = LocalExecutor(repo, project.journal)
        yield Run(frozen, repo, ledger, executor, Branch(repo, started.branch), earlier_crews=earlier)
        return
    from crewline.jobs.queue_executor import QueueExecutor
    from crewline.jobs.queues import Queues
    from crewline.journal.roster import Roster

    exchange, ref = exchange_of(project, ledger.state.id, started)
    exchange.get_all()
    ledger.publish = exchange.send
    if not Roster(project.postgres).alive():
        ledger.warn("no worker was running, so jobs had to wait. Start one in a clone: crewline worker")
    with contextlib.closing(Queues(project.postgres)) as queues:
        queued = QueueExecutor(project.postgres, queues, exchange, lambda job: may_start(run, job))
        branch = SharedBranch(repo, started.branch, exchange, ref)
        run: Run = Run(frozen, repo, ledger, queued, branch, earlier_crews=earlier)
        yield run


def movable_branch(project: Project, view: RunView) -> Branch:
    """The run's branch. With a shared database, moving it moves the remote's copy too."""
    if not project.is_shared:
        return Branch(project.repo, view.started.branch)
    return SharedBranch(project.repo, view.started.branch, *exchange_of(project, view.id, view.started))


def wind_up(project: Project, run: str) -> None:
    """For a run that has ended: stop its jobs, drop its conversations, and leave one ref for its commits."""
    kept = [each(project.repo, run) for each in (ahead_folder, conversations_folder)]
    if not (project.is_shared or any(map(Path.exists, kept))) or not (view := project.view(run)).state.ended:
        return
    for folder in kept:
        remove(folder)
    if project.is_shared:
        from crewline.jobs.queues import Queues

        with contextlib.closing(Queues(project.postgres)) as queues:
            queues.clear(run)
        with contextlib.suppress(Fault):  # the refs then stay, which does no harm
            exchange_of(project, run, view.started)[0].tidy()
