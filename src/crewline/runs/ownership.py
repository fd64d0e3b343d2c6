"""Tells a run's own branch from a later branch of the same name.

Only a name from `--branch` or `git.branch` can be used again, since the default contains the run's id.
"""

from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.model.errors import BadInput


def is_replaced(repo: Repository, view: RunView) -> bool:
    """Whether the name of the run's branch now belongs to a later run, or to a branch of the user's."""
    started = view.started
    if not started.is_named:
        return False
    if view.journal.run_of_branch(started.branch) not in (view.id, None):
        return True
    if not repo.tip(started.branch):
        return False
    # Deleting a branch deletes its reflog. If the user restored the branch, it starts at a commit of the run.
    own, moves = view.own_commits, repo.moves(started.branch)
    return bool(moves) and not any(is_ours or commit in own for commit, is_ours in moves)


def is_surely_own(repo: Repository, view: RunView, branch: str) -> bool:
    """Whether crewline itself made the branch, for this run. Only then may it delete the branch."""
    if branch != view.started.branch or is_replaced(repo, view):
        return False
    if not view.started.is_named:
        return True
    moves = repo.moves(branch)
    return any(is_ours for _, is_ours in moves) if moves else repo.tip(branch) in view.own_commits


def check_own_branch(repo: Repository, view: RunView) -> None:
    if is_replaced(repo, view):
        last = view.last_commit
        raise BadInput(
            f"the branch of run {view.id} was deleted, and its name {view.started.branch} has been used "
            f"again since. To continue from what had landed, start a new run with --base {last[:12]}."
        )
