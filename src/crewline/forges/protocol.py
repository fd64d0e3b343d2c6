"""What a forge is. Its methods block, follow pages, and wait out rate limits."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from crewline.model.errors import Fault

BODY_LIMIT = 65_000


class ForgeError(Fault):
    """It refused, or can't be reached. The message says what to mend."""


class NotFound(ForgeError):
    pass


class Unclear(ForgeError):
    """A write got no clear answer, so it may have happened. Look before trying again."""


@dataclass(frozen=True)
class About:
    default_branch: str
    can_push: bool
    has_issues: bool


@dataclass(frozen=True)
class Issue:
    number: int
    title: str
    body: str
    author: str
    is_open: bool
    labels: tuple[str, ...]
    url: str


@dataclass(frozen=True)
class Comment:
    id: str
    """Unique among all kinds of comment."""
    author: str
    body: str
    path: str | None = None
    line: int | None = None
    thread: str | None = None
    """The same for a review comment and its replies."""


@dataclass(frozen=True)
class Pull:
    number: int
    title: str
    body: str
    author: str
    is_open: bool
    is_merged: bool
    branch: str
    head: str
    base_branch: str
    is_fork: bool
    merge_commit: str | None
    """Only once it is merged."""
    url: str


class CheckState(StrEnum):
    PENDING = "pending"
    PASSED = "passed"
    FAILED = "failed"


@dataclass(frozen=True)
class CheckRun:
    """A check run or a commit status: one for each name."""

    name: str
    state: CheckState
    summary: str = ""
    url: str = ""
    job: int | None = None
    """The forge's own job, if it has a log."""


class Merge(StrEnum):
    MERGED = "merged"
    HEAD_MOVED = "head moved"
    NOT_YET = "not yet"
    """The forge is still working out whether it can."""
    CONFLICT = "conflict"


class Forge(Protocol):
    """A write is sent once. If its answer is lost it raises `Unclear`; if it is refused, `ForgeError`."""

    @property
    def git_header(self) -> str:
        """The HTTP header with which git can fetch and push."""

    def about(self) -> About: ...

    def can_write(self, login: str) -> bool:
        """Whether that person has write access. False where the forge won't say."""

    def issue(self, number: int) -> Issue:
        """`NotFound` for a pull request's number too."""

    def issues(self, label: str) -> list[Issue]:
        """Open and closed, with no pull requests. From the plain list, never from search."""

    def blockers(self, number: int) -> list[int]:
        """By the forge's own links, within this repository."""

    def comments(self, number: int) -> list[Comment]:
        """Of an issue or a pull request, oldest first."""

    def ensure_label(self, name: str) -> None:
        """Looks first, so it is safe to repeat."""

    def create_issue(self, title: str, body: str, labels: list[str]) -> Issue:
        """The labels exist."""

    def add_label(self, number: int, label: str) -> None: ...

    def comment(self, number: int, body: str) -> None: ...

    def close_issue(self, number: int) -> None: ...

    def pull(self, number: int) -> Pull: ...

    def pulls(self, branch: str) -> list[Pull]:
        """In any state, from that branch of this repository, also if the branch is gone."""

    def create_pull(self, branch: str, base_branch: str, title: str, body: str) -> Pull: ...

    def review_comments(self, number: int) -> list[Comment]:
        """Those that are not resolved, and the texts of reviews that ask for changes and still stand."""

    def checks(self, commit: str) -> list[CheckRun]: ...

    def required_checks(self, branch: str) -> list[str]:
        """Names or glob patterns. Empty where there are none, or the token may not see them."""

    def log(self, check: CheckRun) -> str:
        """The end of a failed job's log, or nothing. Never fetched from an address that a status gave."""

    def merge(self, number: int, head: str, title: str, message: str) -> Merge:
        """Squashes, with `head` as the guard. A branch's protection that forbids it is a `ForgeError`."""
