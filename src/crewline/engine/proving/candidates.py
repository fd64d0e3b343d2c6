"""Makes a candidate: the work, merged with a head of the branch, with its done mark and commit message."""

from crewline.engine.context import Cursor, Work
from crewline.engine.messages import commit_message
from crewline.git import commits
from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.proof import Candidate
from crewline.model.task import Task
from crewline.process.threads import blocking
from crewline.tasklists.formats import mark_done


async def merge_with_head(at: Cursor, work: Work) -> Candidate:
    candidate = await blocking(merge, at, work, at.run.queue.head)
    await keep(at, work, candidate)
    return candidate


async def keep(at: Cursor, work: Work, candidate: Candidate) -> None:
    """Put a ref on the merged work, so that git never prunes it."""
    if candidate.work != work.commit:
        await blocking(at.run.keep_commit, at.task_id, candidate.work)


def merge(at: Cursor, work: Work, head: str) -> Candidate:
    repo, merged, conflicts = at.run.repo, work.commit, list[str]()
    task_file = at.task.tracked if at.task else None
    if head == work.base:
        tree = repo.objects.tree_of(merged)
    else:
        # Only the change from the work's own base is merged, even if the branch was rewritten since.
        head_on_base = commits.commit(repo, repo.objects.tree_of(head), work.base, "The run's branch")
        tree, conflicts = commits.merge(repo, head_on_base, merged)
        if task_file and task_file in conflicts and (entries := repo.entries(head, task_file)):
            # The agent's edits to its task file are dropped anyway, so they must not cause a conflict.
            tree = commits.edited(repo, tree, {task_file: (entries[0].mode, entries[0].id)})
            conflicts.remove(task_file)
        merged = commits.commit(repo, tree, head, "Work in progress")
    if at.task:
        tree = _with_done_mark(repo, head, tree, at.task)
    commit = commits.commit(repo, tree, head, commit_message(at, work))
    changed = [path for path in repo.changed(head, merged) if path != task_file]
    return Candidate(base=head, work=merged, commit=commit, tree=tree, changed=changed, conflicts=conflicts)


def _with_done_mark(repo: Repository, head: str, tree: str, task: Task) -> str:
    """The tree with the task marked done. The mark goes on the branch's copy of the file, not the agent's."""
    if not task.tracked or not (entries := repo.entries(head, task.tracked)):
        return tree
    try:
        marked = mark_done(repo.read(head, task.tracked) or b"", task)
    except BadInput:  # the committed copy is invalid, and the run read a fixed copy in the checkout
        return tree
    return commits.edited(repo, tree, {task.tracked: (entries[0].mode, commits.blob(repo, marked))})
