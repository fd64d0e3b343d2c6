"""Takes work through the merge queue. Entries land in order, each proven on top of the branch's head."""

import asyncio
import contextlib

from crewline.engine.context import Cursor, Entry, Work
from crewline.engine.landing.batches import Batch, green_batch, land_batch, may_join_batch
from crewline.engine.landing.claims import seen_by
from crewline.engine.landing.protocol import Lander, Overtaken, task_ending
from crewline.engine.proving.candidates import keep
from crewline.engine.proving.proofs import is_proven, make_proof
from crewline.engine.rework.proof_check import check_candidate
from crewline.engine.rework.rounds import note_objection
from crewline.engine.signals import MissedNote
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.events import StepFinished
from crewline.model.proof import Candidate, Objection
from crewline.process.threads import to_the_end


class WaitEnd(Record):
    """How an entry's wait in the queue ended."""

    holds: bool
    """Everything that the candidate builds on has landed, or lands with it. If not, it is merged again."""
    batch: Batch | None = None


async def submit(at: Cursor, work: Work, lander: Lander) -> list[Objection]:
    """Land the work, or return the objections to it."""
    try:
        while True:
            key = at.begin_check("merge")
            with contextlib.suppress(Overtaken), at.run.queue.entry(keys.queue_wait(key), at.task) as entry:
                return await _try_to_land(at, work, lander, key, entry)
    except MissedNote:
        return [note_objection(work)]


async def _try_to_land(at: Cursor, work: Work, lander: Lander, key: str, entry: Entry) -> list[Objection]:
    ledger = at.run.ledger
    # After a resume, the entries that the candidate was built on are no longer in the queue.
    is_resumed = ledger.has(key)
    candidate = await ledger.checkpoint(key, Candidate, lambda: lander.merge(at, work, entry))

    async def wait() -> WaitEnd:
        return WaitEnd(holds=False) if is_resumed else await _wait_in_queue(at, work, entry, candidate)

    waited = await ledger.checkpoint(entry.key, WaitEnd, wait, at.task_id) if candidate.in_line else None
    if waited and not waited.holds:
        raise Overtaken
    await entry.is_first.wait()
    if waited and waited.batch:
        await land_batch(at, work, candidate, waited.batch)
    else:
        if objections := await check_candidate(at, work, candidate, made=entry.proof):
            return objections
        assert work.proven
        candidate = work.proven.candidate  # a fix command may have changed it
        if objections := await lander.land(at, work, candidate):
            return objections
    entry.landed = candidate.commit
    return []


async def _wait_in_queue(at: Cursor, work: Work, entry: Entry, candidate: Candidate) -> WaitEnd:
    """Wait to be first, and spend the time proving the candidate on top of the entries ahead."""
    run = at.run
    if entry.offer and at.task and may_join_batch(at.task, work, candidate):
        entry.batch_ending, entry.seen = task_ending(at, work, candidate, candidate.commit), seen_by(at)
    needs_proof = entry.offer and not entry.batch_ending and not is_proven(at, work, candidate)
    proving = [asyncio.create_task(_prove_meanwhile(at, work, entry, candidate))] if needs_proof else []
    try:
        await entry.is_first_or_void.wait()
        if recorded := run.ledger.result(entry.key, WaitEnd):  # the first member of its batch did that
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
        # One transaction, since a task that did not know that it had landed would be built again.
        run.ledger.record_together([StepFinished.of(member.key, end) for member in members])
        return end
    # Not earlier, when the candidate included other tasks' work that might never land.
    await keep(at, work, candidate)
    return WaitEnd(holds=True)


async def _prove_meanwhile(at: Cursor, work: Work, entry: Entry, candidate: Candidate) -> None:
    entry.proof = await make_proof(at, work, candidate, entry.key, entry)
    if entry.proof.objections and entry.offer:
        at.run.queue.withdraw(entry)
