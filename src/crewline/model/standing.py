"""How a run's branch compares with its home branch, the one that the run started from."""

from dataclasses import dataclass
from enum import StrEnum


class Relation(StrEnum):
    EMPTY = "empty"
    """The run's branch has no commit beyond its base."""
    MERGED = "merged"
    """The home branch has all of the run's changes, by a merge, a squash or a rebase."""
    AHEAD = "ahead"
    """The run's branch contains the whole home branch."""
    BEHIND = "behind"
    """The home branch has moved, and the two merge cleanly."""
    CONFLICTING = "conflicting"
    UNKNOWN = "unknown"
    """There is no home branch to compare with, or this repository lacks the commits."""


@dataclass(frozen=True)
class Standing:
    relation: Relation = Relation.UNKNOWN
    branch: str | None = None
    """The branch's present name, which a person may have changed. None if there is no such branch."""
    is_gone: bool = False
    """Work has landed, and this repository has no branch for it."""
    tip: str | None = None
    """Its last commit. If the branch was deleted, the last that the run made."""
    home: str | None = None
    """The branch that it was compared with."""
    behind: int = 0
    """How many commits of the home branch it lacks."""
    conflicts: tuple[str, ...] = ()
    hand_commits: tuple[str, ...] = ()
    """A person's commits at its end, newest first."""
