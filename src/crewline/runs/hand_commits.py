"""Commits that a person has made on a run's branch."""

from itertools import takewhile

from crewline.git.repository import Repository
from crewline.journal.state import RunView
from crewline.runs.ownership import is_replaced

_MOST = 50


def hand_commits(repo: Repository, view: RunView) -> list[str]:
    """A person's commits at the end of the branch, newest first.

    Empty if the branch was rewritten, or a landing is in progress.
    """
    tip, own = repo.tip(view.started.branch), view.own_commits
    if not tip or tip in own or view.steering.claims or is_replaced(repo, view):
        return []
    latest = repo.git.text("rev-list", "--first-parent", f"--max-count={_MOST}", tip).split()
    by_hand = list(takewhile(lambda commit: commit not in own, latest))
    return by_hand if by_hand != latest else []
