"""Where the forge is, and how long to wait for its CI."""

from enum import StrEnum
from typing import Literal

from pydantic import NonNegativeFloat, PositiveFloat

from crewline.model.base import Form, Record


class ForgeKind(StrEnum):
    GITHUB = "github"
    GITEA = "gitea"
    GITLAB = "gitlab"


class ForgeSettings(Form):
    kind: ForgeKind | None = None
    """By default, from the remote's host."""
    url: str | None = None
    """The address of its web pages. By default, from the remote."""
    repo: str | None = None
    """OWNER/NAME. By default, from the remote."""
    remote: str = "origin"
    """The git remote that leads to it."""
    poll_s: PositiveFloat = 2
    """The first pause between two looks at CI. Pauses grow to fifteen times that."""
    ci_start_s: NonNegativeFloat = 60
    """How long CI may take to show its first check, where there is no sign that it is set up."""
    ci_timeout_s: PositiveFloat = 3600
    """How long CI may take in all."""
    no_ci: Literal["merge", "ask"] = "merge"
    """What to do with a pull request for which no check appears."""
    ignore_checks: list[str] = []
    """Names or globs of checks that are neither waited for nor mended, such as a preview."""
    draft: bool = False
    """Open the run's last pull request as a draft."""
    upstream: bool = False
    """The remote is a fork: read its parent's issues, and open the run's last pull request there."""
    trust: list[str] = []
    """Logins whose issues and comments count, besides those that the forge says may write."""


class Place(Record):
    """A repository on a forge."""

    kind: ForgeKind
    url: str
    repo: str


class Target(Record):
    """Where a run's work goes."""

    place: Place
    """Where its branches are pushed."""
    default_branch: str
    """Of the repository that gets the last pull request."""
    upstream: Place | None = None
    """That repository, if `place` is a fork of it."""
    base_branch: str | None = None
    """What the last pull request goes into. By default, the default branch."""
    is_draft: bool = False
    ends_with_pull: bool = False
    revises: int | None = None
    """The pull request that it adds to."""
    branch: str | None = None
    """That pull request's branch. By default, the forge's branch is named like the run's."""
