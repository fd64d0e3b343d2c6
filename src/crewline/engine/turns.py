"""A candidate's wait in the merge queue, which is spent proving it on top of those ahead."""

import asyncio

from crewline.engine.batches import Batch, green_batch, may_share
from crewline.engine.candidates import ending, keep, merged
from crewline.engine.line import Place
from crewline.engine.proving import is_proven, make_proof
from crewline.engine.scope import Scope
from crewline.model.base import Record
from crewline.model.events import StepFinished
from crewline.model.proof import Candidate
from crewline.process.threads import to_the_end


class Turn(Record):
    holds: bool
    """All that the candidate was built on has landed, or lands with it. If not, it is merged again."""
    batch: Batch | None = None


async def join(scope: Scope, place: Place) -> Candidate:
    run = scope.run
    async with run.line.merging:
        offers = [each.offer.commit for each in run.line.ahead(place) if each.offer]
        candidate = await merged(scope, [run.head, *offers][-1], in_line=True)
        if not (candidate.conflicts or place.is_void):
            place.offer = candidate
    return candidate


async def await_turn(scope: Scope, place: Place, candidate: Candidate) -> Turn:
    run = scope.run
    if place.offer and may_share(scope, candidate):
        place.ending = ending(scope, candidate, candidate.commit)
    is_due = place.offer and not place.ending and not is_proven(scope, candidate)
    proving = [asyncio.create_task(_prove(scope, place, candidate))] if is_due else []
    try:
        await place.called.wait()
        if decided := run.ledger.result(place.key, Turn):  # by the first of its batch
            return decided
        if place.is_void or run.head != candidate.base:
            return Turn(holds=False)
        await asyncio.gather(*proving)
    finally:
        for each in proving:
            each.cancel()
        await to_the_end(asyncio.gather(*proving, return_exceptions=True))
    if place.ending and (found := await green_batch(scope, place)):
        turn = Turn(holds=True, batch=found[0])
        # All at once: a task that did not know that it had landed would be built a second time.
        run.ledger.record_together(
            [StepFinished(key=each.key, value=turn.model_dump(mode="json")) for each in found[1]]
        )
        return turn
    await keep(scope, candidate)
    return Turn(holds=True)


async def _prove(scope: Scope, place: Place, candidate: Candidate) -> None:
    line = scope.run.line
    place.proof = await make_proof(scope, candidate, place.key, line.ahead(place), place.measured)
    if place.proof.objections and place.offer:
        line.withdraw(place)
