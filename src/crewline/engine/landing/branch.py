"""Lands work by moving the run's branch."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from crewline.engine.context import Commit, Cursor, Entry, Run, Work
from crewline.engine.landing.claims import claim, release, seen_by
from crewline.engine.landing.protocol import Overtaken, record_landing
from crewline.engine.messages import commit_message
from crewline.engine.proving.candidates import merge, merge_with_head
from crewline.git import commits
from crewline.git.rewriting import has_copy
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.errors import Fault
from crewline.model.proof import Candidate, Objection
from crewline.model.steering import Seen
from crewline.process.threads import blocking, to_the_end


class BranchMove(Record):
    landed: bool
    """False if the branch had moved, or a steering command came first."""


class BranchLander:
    async def merge(self, at: Cursor, work: Work, entry: Entry) -> Candidate:
        queue = at.run.queue
        # Signing changes the commit's id, so no later entry can build on this candidate.
        if commits.must_sign(at.run.repo):
            await entry.is_first.wait()
            return await merge_with_head(at, work)
        async with queue.merging:
            offers = [each.offer.commit for each in queue.ahead(entry) if each.offer]
            candidate = await blocking(merge, at, work, [queue.head, *offers][-1])
            candidate = candidate.model_copy(update={"in_line": True})
            if not (candidate.conflicts or entry.is_void):
                entry.offer = candidate
        return candidate

    async def land(self, at: Cursor, work: Work, candidate: Candidate) -> list[Objection]:
        run, key = at.run, at.key("land")

        async def final_commit() -> Commit:
            run.check_may_continue()
            if not commits.must_sign(run.repo):
                return Commit(commit=candidate.commit)
            message = commit_message(at, work)
            signed = await commits.signed_commit(run.repo, candidate.tree, candidate.base, message)
            return Commit(commit=signed)

        with keeping_on_fault(at, candidate.commit):
            commit = (await run.ledger.checkpoint(keys.under(key, "commit"), Commit, final_commit)).commit
            record = partial(record_landing, at, work, candidate, commit)
            await move_branch(run, key, (candidate.base, commit), seen_by(at), record)
        return []


async def move_branch(
    run: Run, key: str, from_to: tuple[str, str], seen: Mapping[str, Seen], record: Callable[[], None]
) -> None:
    """Move the branch by compare-and-swap, or raise `Overtaken`.

    No interruption can come between the move and the call of `record`.
    """
    base, commit = from_to

    def swap() -> bool:
        if run.branch.move(commit, base):
            run.queue.head = commit
            return True
        # It may have landed just before a crash, and have been rebased since.
        head = run.read_head()
        return run.repo.contains(head, run.state.current_id(commit)) or has_copy(run.repo, head, base, commit)

    async def move() -> BranchMove:
        if landed := claim(run, key, seen) and await blocking(swap):
            record()
        return BranchMove(landed=landed)

    if not (await to_the_end(run.ledger.checkpoint(key, BranchMove, move))).landed:
        release(run, key)
        raise Overtaken


@contextmanager
def keeping_on_fault(at: Cursor, commit: str) -> Iterator[None]:
    """On a fault, put a ref on the commit. The run may wait for weeks, and git prunes what has no ref."""
    try:
        yield
    except (Fault, OSError) as error:
        ref = at.run.keep_commit(at.task_id, commit)
        raise Fault(f"{at.task_id or at.step} can't land: {error}\nIts work is kept at {ref}.") from error
