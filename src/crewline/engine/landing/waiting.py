"""A candidate's wait in the merge queue, which is spent proving it on top of the entries ahead."""

import asyncio

from crewline.engine.context import Cursor, Entry, Work
from crewline.engine.landing.batches import Batch, green_batch, may_join_batch
from crewline.engine.landing.protocol import task_ending
from crewline.engine.proving.candidates import keep
from crewline.engine.proving.proofs import is_proven, make_proof
from crewline.model.base import Record
from crewline.model.events import StepFinished
from crewline.model.proof import Candidate
from crewline.process.threads import to_the_end


class WaitEnd(Record):
    holds: bool
    """All that the candidate was built on has landed, or lands with it. If not, it is merged again."""
    batch: Batch | None = None


async def wait_in_queue(at: Cursor, work: Work, entry: Entry, candidate: Candidate) -> WaitEnd:
    run = at.run
    if entry.offer and at.task and may_join_batch(at.task, work, candidate):
        entry.batch_ending = task_ending(at.task.id, work, candidate, candidate.commit)
    needs_proof = entry.offer and not entry.batch_ending and not is_proven(work, candidate)
    proving = [asyncio.create_task(_prove_meanwhile(at, work, entry, candidate))] if needs_proof else []
    try:
        await entry.is_first_or_void.wait()
        if recorded := run.ledger.result(entry.key, WaitEnd):  # by the first member of its batch
            return recorded
        if entry.is_void or run.queue.head != candidate.base:
            return WaitEnd(holds=False)
        await asyncio.gather(*proving)
    finally:
        for each in proving:
            each.cancel()
        await to_the_end(asyncio.gather(*proving, return_exceptions=True))
    if entry.batch_ending and (found := await green_batch(at, entry)):
        batch, members = found
        end = WaitEnd(holds=True, batch=batch)
        # All at once: a task that did not know that it had landed would be built a second time.
        value = end.model_dump(mode="json")
        run.ledger.record_together([StepFinished(key=member.key, value=value) for member in members])
        return end
    await keep(at, work, candidate)  # not before, when it may have held work of others that never lands
    return WaitEnd(holds=True)


async def _prove_meanwhile(at: Cursor, work: Work, entry: Entry, candidate: Candidate) -> None:
    entry.proof = await make_proof(at, work, candidate, entry.key, entry)
    if entry.proof.objections and entry.offer:
        at.run.queue.withdraw(entry)
