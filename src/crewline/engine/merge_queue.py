"""The only way onto the run's branch: one at a time, and only a tree that was proven on its head."""

from crewline.engine.candidates import merge_and_prove, message
from crewline.engine.forge import pulls
from crewline.engine.run import Run
from crewline.engine.scope import Head, Scope
from crewline.model.base import Record
from crewline.model.errors import Fault
from crewline.model.events import Committed, TaskEnded, Warned
from crewline.model.jobs import ref_folder
from crewline.model.proof import Candidate, Objection
from crewline.model.states import TaskState
from crewline.model.text import headline
from crewline.workspace import commits
from crewline.workspace.processes import blocking, to_the_end


class Landing(Record):
    landed: bool
    """False if the branch had moved."""


async def submit(scope: Scope) -> list[Objection]:
    """Land the work, or say why not."""
    async with scope.run.queue:
        while True:
            candidate, objections = await merge_and_prove(scope, is_landing=True)
            if objections:
                return objections
            if not scope.by_pull:
                if await _land(scope, candidate):
                    return []
            elif isinstance(landed := await pulls.land(scope, candidate), str):
                _announce(scope, candidate, landed)
                return []
            elif landed:
                return landed


def _announce(scope: Scope, candidate: Candidate, commit: str) -> None:
    ledger = scope.run.ledger
    if scope.waiver:
        ledger.record(Warned(text=scope.waiver, waiver=True))
    if not scope.task:
        ledger.record(Committed(commit=commit, subject=headline(message(scope))))
    elif scope.proof:
        ledger.record(
            TaskEnded(
                task=scope.task.id,
                state=TaskState.DONE,
                commit=commit,
                evidence=scope.proof.evidence,
                summary=scope.summary,
                files=candidate.changed[:200],
                facts=scope.proof.facts,
            )
        )


async def _land(scope: Scope, candidate: Candidate) -> bool:
    run, key = scope.run, scope.key("land")

    async def final() -> Head:
        run.go_on()
        if not commits.must_sign(run.repo):
            return Head(commit=candidate.commit)
        return Head(
            commit=await commits.signed_commit(run.repo, candidate.tree, candidate.base, message(scope))
        )

    async def swap() -> Landing:
        if landed := await blocking(_swap, run, commit, candidate.base):
            _announce(scope, candidate, commit)
        return Landing(landed=landed)

    try:
        commit = (await run.ledger.step(f"{key}/commit", Head, final)).commit
        return (await to_the_end(run.ledger.step(key, Landing, swap))).landed
    except (Fault, OSError) as error:
        # It may wait for weeks, and git collects what no ref holds.
        ref = await blocking(run.repo.keep, ref_folder(run.id, scope.task_id), candidate.commit)
        raise Fault(
            f"{scope.task_id or scope.step} can't land: {error}\nIts work is kept at {ref}."
        ) from error


def _swap(run: Run, commit: str, expected: str) -> bool:
    if run.repo.move(run.started.branch, commit, expected):
        run.head = commit
        return True
    run.head = tip(run)
    return run.repo.contains(run.head, commit)  # it landed just before a crash


def tip(run: Run) -> str:
    branch = run.started.branch
    if found := run.repo.tip(branch):
        return found
    landed = [task.commit for task in run.ledger.ended_tasks.values() if task.commit]
    raise Fault(
        f"the run's branch is gone. Bring it back: git branch {branch} {[run.started.base, *landed][-1]}"
    )
