"""Keeps the run's branch in sync with its copy on the forge. Neither ever loses a commit."""

from crewline.engine.context import Run
from crewline.git import commits
from crewline.model import keys
from crewline.model.errors import Fault
from crewline.model.text import some
from crewline.process.threads import blocking

PUSH_TRIES = 10


def name(run: Run) -> str:
    """The branch's name on the forge."""
    return (run.frozen.target and run.frozen.target.branch) or run.branch.name


async def exists_on_forge(run: Run) -> bool:
    return bool(await blocking(run.link.remote.fetch, name(run), run.id))


async def merge_from_forge(run: Run) -> bool:
    """Merge new commits from the forge into the local branch. Returns whether the two tips are now equal."""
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
                    f"new commits of {name(run)} on the forge conflict with the run's own, "
                    f"in {some(conflicts)}. Merge {theirs[:12]} into {branch} by hand."
                )
            joined = await commits.lasting_commit(repo, tree, [theirs, ours], f"Merge {branch}\n")
        if await blocking(run.branch.move, joined, ours):
            run.queue.head = joined
    await blocking(run.check_branch, run.queue.head)
    return run.queue.head == theirs


async def push(run: Run) -> bool:
    """Push the head. Returns False if the forge's copy has a commit that the head lacks."""
    if _is_unclaimed(run):
        if theirs := await blocking(run.link.remote.fetch, name(run), run.id):
            await blocking(_check_is_ours, run, theirs)
        run.ledger.mark([keys.first_push(run.id)])
    return await blocking(run.link.remote.push, run.queue.head, name(run))


def _is_unclaimed(run: Run) -> bool:
    """Whether somebody else may have pushed a branch of the same name since the run started."""
    is_chosen = run.state.started.is_named and name(run) == run.branch.name
    return is_chosen and not run.ledger.has(keys.first_push(run.id))


def _check_is_ours(run: Run, theirs: str) -> None:
    """Raise a `Fault` unless the forge's branch is this run's, as when a person pushed it by hand."""
    made = [*run.state.landed_commits, *(each.commit for each in run.state.commits)]
    if theirs != run.branch.tip() and not any(run.repo.contains(theirs, commit) for commit in made):
        raise Fault(
            f"the forge now has a branch {name(run)} that is not this run's, so nothing was pushed. "
            "Rename it on the forge and resume, or push the run's branch under another name yourself."
        )


async def synchronise(run: Run) -> None:
    for _ in range(PUSH_TRIES):
        if await merge_from_forge(run) or await push(run):
            return
    raise keeps_moving(run)


def keeps_moving(run: Run) -> Fault:
    return Fault(
        f"{name(run)} keeps moving on the forge: somebody else pushed first, {PUSH_TRIES} times in a row. "
        "Resume once those pushes have stopped."
    )
