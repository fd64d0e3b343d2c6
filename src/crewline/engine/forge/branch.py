"""Keeps the run's branch and its copy on the forge in step. Neither ever loses a commit."""

from crewline.engine.context import Run
from crewline.git import commits
from crewline.model.errors import Fault
from crewline.model.text import some
from crewline.process.threads import blocking


def name(run: Run) -> str:
    return (run.frozen.target and run.frozen.target.branch) or run.branch.name


async def is_there(run: Run) -> bool:
    return bool(await blocking(run.link.remote.fetch, name(run), run.id))


async def take_in(run: Run) -> bool:
    """Bring what the forge's copy has to the local branch. Whether they are now the same."""
    repo, branch = run.repo, run.branch.name
    theirs = await blocking(run.link.remote.fetch, name(run), run.id)
    run.queue.head = ours = await blocking(run.branch.tip) or run.queue.head
    if theirs and not await blocking(repo.contains, ours, theirs):
        joined = theirs
        if not await blocking(repo.contains, theirs, ours):
            tree, conflicts = await blocking(commits.merge, repo, ours, theirs)
            if conflicts:
                raise Fault(
                    f"new commits of {name(run)} on the forge conflict with ours, in {some(conflicts)}. "
                    f"Merge {theirs[:12]} into {branch} by hand."
                )
            joined = await commits.lasting_commit(repo, tree, [theirs, ours], f"Merge {branch}\n")
        if await blocking(run.branch.move, joined, ours):
            run.queue.head = joined
    return run.queue.head == theirs


async def synchronise(run: Run) -> None:
    for _ in range(10):
        if await take_in(run) or await blocking(run.link.remote.push, run.queue.head, name(run)):
            return
    raise Fault(f"{name(run)} keeps moving on the forge.")
