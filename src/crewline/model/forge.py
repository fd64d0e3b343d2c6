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
    """Where issues and pull requests are, and how long to wait for CI.

    ```yaml
    forge: {kind: gitea, url: "https://git.example.com", repo: team/shop}
    ```

    The token is `CREWLINE_FORGE_TOKEN`, or else the forge's usual variable, such as `GITEA_TOKEN`.
    """

    kind: ForgeKind | None = None
    """Which forge it is. By default, detected from the remote's host."""
    url: str | None = None
    """The address of the forge's web pages. By default, from the remote."""
    repo: str | None = None
    """The repository, as `OWNER/NAME`. By default, from the remote."""
    remote: str = "origin"
    """The git remote that points to the forge."""
    poll_s: PositiveFloat = 2
    """The first pause between two polls of CI, in seconds. Pauses grow to 15 times that."""
    ci_start_s: NonNegativeFloat = 60
    """How long to wait for CI's first check. The wait is ten times as long if CI is known to exist."""
    ci_timeout_s: PositiveFloat = 3600
    """How long CI may take in all. Then the run stops, and `crewline resume` waits for CI again."""
    no_ci: Literal["merge", "ask"] = "merge"
    """What to do with a task's pull request if there is no CI: merge it with a warning, or ask you."""
    ignore_checks: list[str] = []
    """Names or globs of CI checks that are neither waited for nor fixed, such as a preview."""
    draft: bool = False
    """Open the run's final pull request as a draft."""
    upstream: bool = False
    """The remote is a fork. Read its parent's issues, and open the run's final pull request there."""
    trust: list[str] = []
    """Logins whose issues and comments reach the agents, in addition to people with write access."""


class Place(Record):
    """A repository on a forge."""

    kind: ForgeKind
    url: str
    repo: str


class Target(Record):
    """Where a run's work goes."""

    place: Place
    """The repository that the run's branches are pushed to."""
    default_branch: str
    """The default branch of the repository that gets the final pull request."""
    upstream: Place | None = None
    """The repository that gets the final pull request, if `place` is a fork of it."""
    base_branch: str | None = None
    """The branch that the final pull request goes into. By default, the default branch."""
    is_draft: bool = False
    ends_with_pull: bool = False
    revises: int | None = None
    """The number of the pull request that the run adds commits to."""
    branch: str | None = None
    """That pull request's branch. By default, the forge's branch is named like the run's."""
