"""Keeps the run's branch and its copy on the forge in step. Neither ever loses a commit."""

from crewline.engine.context import Run
from crewline.git import commits
from crewline.model import keys
from crewline.model.errors import Fault
from crewline.model.events import StepFinished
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
    if theirs and _is_unclaimed(run):
        await blocking(_check_is_ours, run, theirs)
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
    await blocking(run.check_branch, run.queue.head)
    return run.queue.head == theirs


async def push(run: Run) -> bool:
    """Push the head. False if the forge's copy holds a commit that it lacks."""
    if _is_unclaimed(run):
        if theirs := await blocking(run.link.remote.fetch, name(run), run.id):
            await blocking(_check_is_ours, run, theirs)
        run.ledger.record(StepFinished(key=keys.first_push(run.id), value=None))
    return await blocking(run.link.remote.push, run.queue.head, name(run))


def _is_unclaimed(run: Run) -> bool:
    """Whether somebody else may have pushed a branch of the same name since the run started."""
    is_chosen = run.state.started.is_named and name(run) == run.branch.name
    return is_chosen and not run.ledger.has(keys.first_push(run.id))


def _check_is_ours(run: Run, theirs: str) -> None:
    """A person may have pushed the run's branch by hand."""
    made = [*run.state.landed_commits, *(each.commit for each in run.state.commits)]
    if theirs != run.branch.tip() and not any(run.repo.contains(theirs, commit) for commit in made):
        raise Fault(
            f"the forge now has a branch {name(run)} that is not this run's, and we won't add to it. "
            "Rename it there, and resume. Or push this run's branch under another name yourself."
        )


async def synchronise(run: Run) -> None:
    for _ in range(10):
        if await take_in(run) or await push(run):
            return
    raise Fault(f"{name(run)} keeps moving on the forge.")
