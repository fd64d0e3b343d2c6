"""Takes work through the merge queue: in order, and only to a tree that was proven on the branch's head."""

import contextlib

from crewline.engine.context import Cursor, Entry, Work
from crewline.engine.landing.batches import land_batch
from crewline.engine.landing.protocol import Lander, Overtaken
from crewline.engine.landing.waiting import WaitEnd, wait_in_queue
from crewline.engine.rework.proof_check import check_candidate
from crewline.model import keys
from crewline.model.proof import Candidate, Objection


async def submit(at: Cursor, work: Work, lander: Lander) -> list[Objection]:
    """Land the work, or say why not."""
    while True:
        key = at.key("merge")
        with contextlib.suppress(Overtaken), at.run.queue.entry(keys.queue_wait(key), at.task) as entry:
            return await _try_to_land(at, work, lander, key, entry)


async def _try_to_land(at: Cursor, work: Work, lander: Lander, key: str, entry: Entry) -> list[Objection]:
    ledger = at.run.ledger
    is_resumed = ledger.has(key)  # then the entries that it was built on are gone with their driver
    candidate = await ledger.checkpoint(key, Candidate, lambda: lander.merge(at, work, entry))

    async def wait() -> WaitEnd:
        return WaitEnd(holds=False) if is_resumed else await wait_in_queue(at, work, entry, candidate)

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
