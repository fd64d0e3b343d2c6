"""Moves work that began before an update to the branch's new head, so that no new job sees the old base."""

from crewline.engine.context import Cursor, Run, Work
from crewline.git import commits
from crewline.model import keys
from crewline.model.base import Record
from crewline.process.threads import blocking


class MovedWork(Record):
    base: str
    commit: str


async def follow_updates(at: Cursor, work: Work, job: str, is_review: bool = False) -> None:
    """Move the work onto the updated branch before the job with the key `job` starts.

    A job that has already begun keeps the tree that it was given.
    """
    run, key = at.run, keys.under(job, "updated")
    if not run.state.updates or at.update or (at.task and at.in_arm):  # an arm has only a copy of the work
        return
    if not run.ledger.has(key):
        if job in run.state.jobs or await blocking(run.repo.contains, work.base, run.state.base):
            return
        # An attempt that ended here must end here again when it is replayed, with its work unchanged.
        if is_review:
            at.check_notes_seen()
        at.check_steering()
    moved = await run.ledger.checkpoint(key, MovedWork, lambda: blocking(_moved, run, work, at.task_id))
    work.move(at, moved.commit, base=moved.base)


def _moved(run: Run, work: Work, task: str | None) -> MovedWork:
    """The work on top of the branch's head.

    Conflicting work stays put, and its proof reports the conflict.
    """
    repo, head = run.repo, run.queue.head
    if work.commit == work.base:
        return MovedWork(base=head, commit=head)
    tree, conflicts = commits.merge_changes(repo, work.base, head, work.commit)
    if conflicts:
        return MovedWork(base=work.base, commit=work.commit)
    return MovedWork(base=head, commit=run.commit_work(task, tree, head))
