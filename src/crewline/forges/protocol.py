"""What a forge is. Its methods block, follow pages, and wait out rate limits."""

from dataclasses import dataclass, replace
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
    parent: str | None = None
    """The repository that this one is a fork of."""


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
    is_draft: bool = False
    """Its `title` is without the prefix by which some forges mark that."""
    head_repo: str = ""
    """The fork that its branch is in. Empty if it is this repository, or the fork is gone."""

    def is_from(self, branch: str, fork: str) -> bool:
        """With no `fork`, the branch is this repository's."""
        return (self.branch, self.is_fork, self.head_repo.lower()) == (branch, bool(fork), fork.lower())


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
    stands_in: bool = False
    """For jobs that can't be seen yet, so it may be gone once they pass."""
    is_held_back: bool = False
    """Skipped beside a job that failed. It is pending, since it may never have had its turn."""

    def held_back(self) -> "CheckRun":
        return replace(self, state=CheckState.PENDING, is_held_back=True)


def worst_of_each_name(checks: list[CheckRun]) -> list[CheckRun]:
    best_first = (CheckState.PASSED, CheckState.PENDING, CheckState.FAILED)
    by_name = {each.name: each for each in sorted(checks, key=lambda each: best_first.index(each.state))}
    return [by_name[name] for name in sorted(by_name)]


class Use(StrEnum):
    """What a run needs a right for."""

    ANYTHING = "anything"
    ISSUES = "issues"
    PULLS = "pulls"
    CI = "ci"


@dataclass(frozen=True)
class Lack:
    """A right that the token lacks."""

    use: Use
    advice: str
    """A sentence that says what to grant."""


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

    @property
    def pull_sign(self) -> str:
        """What stands before a pull request's number in a reference to it."""

    @property
    def template_paths(self) -> tuple[str, ...]:
        """Where it looks for a pull request's default template, best first, in lower case."""

    def about(self) -> About: ...

    def lacking_rights(self) -> list[Lack]:
        """What the token is seen to lack. It changes nothing."""

    def bot_login(self) -> str:
        """The name under which the token writes, if that is no account that `can_write` knows. Else empty."""

    def can_write(self, login: str) -> bool:
        """Whether that person has write access. False where the forge won't say."""

    def issue(self, number: int) -> Issue:
        """`NotFound` for a pull request's number too."""

    def issues(self, label: str) -> list[Issue]:
        """Open and closed, with no pull requests. From the plain list, never from search."""

    def blockers(self, number: int) -> list[int]:
        """By the forge's own links, within this repository."""

    def comments(self, number: int) -> list[Comment]:
        """Of an issue, oldest first."""

    def ensure_label(self, name: str) -> None:
        """Looks first, so it is safe to repeat."""

    def create_issue(self, title: str, body: str, labels: list[str]) -> Issue:
        """The labels exist."""

    def add_label(self, number: int, label: str) -> None: ...

    def comment(self, number: int, body: str) -> None: ...

    def close_issue(self, number: int) -> None: ...

    def pull(self, number: int) -> Pull: ...

    def pulls(self, branch: str, fork: str = "") -> list[Pull]:
        """In any state, from that branch of this repository or of its `fork`, also if the branch is gone."""

    def create_pull(
        self, branch: str, base_branch: str, title: str, body: str, fork: str = "", is_draft: bool = False
    ) -> Pull: ...

    def edit_pull(self, number: int, title: str, body: str) -> None:
        """A draft stays a draft."""

    def pull_comments(self, number: int) -> list[Comment]:
        """Its conversation, oldest first."""

    def comment_on_pull(self, number: int, body: str) -> None: ...

    def review_comments(self, number: int) -> list[Comment]:
        """Those that are not resolved, and the texts of reviews that ask for changes and still stand."""

    def checks(self, commit: str, pull: int) -> list[CheckRun]:
        """Of that commit as the pull request's head. One is pending while more of them are yet to appear."""

    def required_checks(self, branch: str) -> list[str]:
        """Names or glob patterns. Empty where there are none, or the token may not see them."""

    def log(self, check: CheckRun) -> str:
        """The end of a failed job's log, or nothing. Never fetched from an address that a status gave."""

    def merge(self, number: int, head: str, title: str, message: str) -> Merge:
        """Squashes, with `head` as the guard. A branch's protection that forbids it is a `ForgeError`."""
