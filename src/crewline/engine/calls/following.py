"""Moves work that began before an update to the branch's new head, so that no new job sees the old base."""

from crewline.engine.context import Cursor, Run, Work
from crewline.git import commits
from crewline.model import keys
from crewline.model.base import Record
from crewline.model.jobs import ref_folder
from crewline.process.threads import blocking


class Moved(Record):
    base: str
    commit: str


async def follow_updates(at: Cursor, work: Work, job: str, is_review: bool = False) -> None:
    """`job` is the key of the job that is next. One that has begun stays on the tree that it was given."""
    run, key = at.run, keys.under(job, "updated")
    if not run.state.updates or at.update or (at.task and at.in_arm):  # an arm has only a copy of the work
        return
    if not run.ledger.has(key):
        if job in run.state.jobs or await blocking(run.repo.contains, work.base, run.state.base):
            return
        # An attempt that ended here must end here again, with its work as it was.
        if is_review:
            at.check_heard()
        at.check_steering()
    moved = await run.ledger.checkpoint(key, Moved, lambda: blocking(_moved, run, work, at.task_id))
    work.move(at, moved.commit, base=moved.base)


def _moved(run: Run, work: Work, task: str | None) -> Moved:
    """Work that conflicts stays where it is, until its proof tells its author of that."""
    repo, head = run.repo, run.queue.head
    if work.commit == work.base:
        return Moved(base=head, commit=head)
    tree, conflicts = commits.merge_changes(repo, work.base, head, work.commit)
    if conflicts:
        return Moved(base=work.base, commit=work.commit)
    commit = commits.commit(repo, tree, head, "Work in progress")
    repo.keep(ref_folder(run.id, task), commit)
    return Moved(base=head, commit=commit)
