"""The only way onto the run's branch: in turn, and only to a tree that was proven on its head."""

from collections.abc import Iterator
from contextlib import contextmanager

from crewline.engine.batches import Batch
from crewline.engine.candidates import ending, judged, merged, message
from crewline.engine.forge import pulls
from crewline.engine.forge.branch import synchronise
from crewline.engine.line import Place
from crewline.engine.proving import proven
from crewline.engine.run import Run
from crewline.engine.scope import Head, Scope
from crewline.engine.turns import Turn, await_turn, join
from crewline.git import commits
from crewline.model.base import Record
from crewline.model.errors import Fault
from crewline.model.events import Committed, Warned
from crewline.model.jobs import ref_folder
from crewline.model.proof import Candidate, Objection
from crewline.model.text import headline
from crewline.process.threads import blocking, to_the_end


class Landing(Record):
    landed: bool
    """False if the branch had moved."""


async def submit(scope: Scope) -> list[Objection]:
    """Land the work, or say why not."""
    while True:
        key = scope.key("merge")
        with scope.run.line.place(f"{key}/turn", scope.task) as place:
            if (objections := await _try(scope, key, place)) is not None:
                return objections


async def _try(scope: Scope, key: str, place: Place) -> list[Objection] | None:
    """None if the branch went another way than the candidate was merged for."""
    run, is_new = scope.run, key not in scope.run.ledger.results

    async def merge() -> Candidate:
        # A signer or a forge gives the commit that lands another id, so nothing can be built on it yet.
        if not (scope.by_pull or commits.must_sign(run.repo)):
            return await join(scope, place)
        await place.first.wait()
        if scope.by_pull:
            await synchronise(run)
        return await merged(scope, run.head)

    async def wait() -> Turn:
        return await await_turn(scope, place, candidate) if is_new else Turn(holds=False)

    candidate = await run.ledger.step(key, Candidate, merge)
    turn = await run.ledger.step(place.key, Turn, wait, scope.task_id) if candidate.in_line else None
    if turn and not turn.holds:
        return None
    await place.first.wait()
    if turn and turn.batch:
        return [] if await _land_together(scope, place, candidate, turn.batch) else None
    candidate, objections = await judged(scope, candidate, made=place.proof)
    if objections:
        return objections
    if scope.by_pull:
        if not isinstance(landed := await pulls.land(scope, candidate), str):
            return landed or None
        _announce(scope, candidate, landed)
    elif not await _land(scope, candidate):
        return None
    place.landed = candidate.commit
    return []


async def _land_together(scope: Scope, place: Place, candidate: Candidate, batch: Batch) -> bool:
    """Whichever of them comes first moves the branch, and records all as done."""
    ledger = scope.run.ledger

    async def landing() -> Landing:
        if scope.task_id not in ledger.ended_tasks and await blocking(
            _swap, scope.run, batch.tip, batch.base
        ):
            ledger.record_together(batch.ends)
        return Landing(landed=scope.task_id in ledger.ended_tasks)

    with _work_kept(scope, batch.tip):
        if not (await to_the_end(ledger.step(scope.key("land"), Landing, landing))).landed:
            return False
    assert scope.proof and scope.task
    place.landed = candidate.commit
    carried = {
        "base": candidate.base,
        "tree": candidate.tree,
        "facts": ledger.ended_tasks[scope.task.id].facts,
    }
    scope.move(candidate.base, candidate.work)
    await proven(scope, candidate, scope.proof.model_copy(update=carried))
    return True


def _announce(scope: Scope, candidate: Candidate, commit: str) -> None:
    ledger = scope.run.ledger
    if scope.waiver:
        ledger.record(Warned(text=scope.waiver, waiver=True))
    if not scope.task:
        ledger.record(Committed(commit=commit, subject=headline(message(scope))))
    elif scope.proof:
        ledger.record(ending(scope, candidate, commit))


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

    with _work_kept(scope, candidate.commit):
        commit = (await run.ledger.step(f"{key}/commit", Head, final)).commit
        return (await to_the_end(run.ledger.step(key, Landing, swap))).landed


@contextmanager
def _work_kept(scope: Scope, commit: str) -> Iterator[None]:
    try:
        yield
    except (Fault, OSError) as error:
        # It may wait for weeks, and git collects what no ref holds.
        ref = scope.run.repo.keep(ref_folder(scope.run.id, scope.task_id), commit)
        raise Fault(
            f"{scope.task_id or scope.step} can't land: {error}\nIts work is kept at {ref}."
        ) from error


def _swap(run: Run, commit: str, expected: str) -> bool:
    if run.branch.move(commit, expected):
        run.head = commit
        return True
    run.head = tip(run)
    return run.repo.contains(run.head, commit)  # it landed just before a crash


def tip(run: Run) -> str:
    branch = run.started.branch
    if found := run.branch.tip():
        return found
    landed = [task.commit for task in run.ledger.ended_tasks.values() if task.commit]
    raise Fault(
        f"the run's branch is gone. Bring it back: git branch {branch} {[run.started.base, *landed][-1]}"
    )
