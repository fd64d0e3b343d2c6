"""What a forge is. Its methods block, follow pages, and wait out rate limits."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from crewline.model.errors import Fault

BODY_LIMIT = 65_000


class ForgeError(Fault):
    """The forge refused a request, or can't be reached. The message says what to fix."""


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
class ForgeComment:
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
    """Set only once it is merged."""
    url: str
    is_draft: bool = False
    """Some forges mark a draft by a prefix in the title. `title` never includes that prefix."""
    head_repo: str = ""
    """The fork that its branch is in. Empty if it is this repository, or the fork is gone."""

    def is_from(self, branch: str, fork: str) -> bool:
        """Whether it comes from that branch of `fork`, or with no `fork`, of this repository."""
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
    """The id of the forge's own CI job, if there is one with a log."""
    is_placeholder: bool = False
    """It represents jobs that can't be seen yet, so it may disappear once they pass."""
    is_blocked: bool = False
    """It was skipped while another job failed. It counts as pending, since it may have needed that job."""

    def as_blocked(self) -> "CheckRun":
        return replace(self, state=CheckState.PENDING, is_blocked=True)


def worst_of_each_name(checks: list[CheckRun]) -> list[CheckRun]:
    best_first = (CheckState.PASSED, CheckState.PENDING, CheckState.FAILED)
    by_name = {each.name: each for each in sorted(checks, key=lambda each: best_first.index(each.state))}
    return [by_name[name] for name in sorted(by_name)]


class Purpose(StrEnum):
    """What a run needs a permission for."""

    ANYTHING = "anything"
    ISSUES = "issues"
    PULLS = "pulls"
    CI = "ci"


@dataclass(frozen=True)
class MissingRight:
    """A permission that the token lacks."""

    use: Purpose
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
        """The sign before a pull request's number: `#`, or `!` on GitLab."""

    @property
    def template_paths(self) -> tuple[str, ...]:
        """Where the forge looks for the default pull request template, in order, in lower case."""

    def about(self) -> About: ...

    def lacking_rights(self) -> list[MissingRight]:
        """The permissions that the token can be seen to lack. Checking changes nothing."""

    def bot_login(self) -> str:
        """The bot name that the token writes under, if `can_write` doesn't know it. Otherwise empty."""

    def can_write(self, login: str) -> bool:
        """Whether that person has write access. False where the forge won't say."""

    def issue(self, number: int) -> Issue:
        """The issue. Raises `NotFound` for a pull request's number too."""

    def issues(self, label: str) -> list[Issue]:
        """All open and closed issues with the label. Never from search, whose index lags."""

    def blockers(self, number: int) -> list[int]:
        """The issues of this repository that block this one, by the forge's own links."""

    def comments(self, number: int) -> list[ForgeComment]:
        """An issue's comments, oldest first."""

    def ensure_label(self, name: str) -> None:
        """Create the label if it is missing."""

    def create_issue(self, title: str, body: str, labels: list[str]) -> Issue:
        """Create an issue. The labels must exist."""

    def add_label(self, number: int, label: str) -> None: ...

    def comment(self, number: int, body: str) -> None: ...

    def close_issue(self, number: int) -> None: ...

    def pull(self, number: int) -> Pull: ...

    def pulls(self, branch: str, fork: str = "") -> list[Pull]:
        """All pull requests from that branch of this repository or of `fork`, even if the branch is gone."""

    def create_pull(
        self, branch: str, base_branch: str, title: str, body: str, fork: str = "", is_draft: bool = False
    ) -> Pull: ...

    def edit_pull(self, number: int, title: str, body: str) -> None:
        """Replace the title and body. A draft stays a draft."""

    def pull_comments(self, number: int) -> list[ForgeComment]:
        """A pull request's general comments, oldest first."""

    def comment_on_pull(self, number: int, body: str) -> None: ...

    def review_comments(self, number: int) -> list[ForgeComment]:
        """The unresolved review comments, and the texts of reviews that still request changes."""

    def checks(self, commit: str, pull: int) -> list[CheckRun]:
        """The checks of the pull request's head commit. A pending one is included while more may appear."""

    def required_checks(self, branch: str) -> list[str]:
        """Names or glob patterns. Empty where there are none, or the token may not see them."""

    def log(self, check: CheckRun) -> str:
        """The end of a failed job's log, or nothing. Never fetched from an address that a status gave."""

    def merge(self, number: int, head: str, title: str, message: str) -> Merge:
        """Squash-merge if the head is still `head`. Raises `ForgeError` if branch protection refuses."""
