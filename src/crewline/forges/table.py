"""The forge of each kind."""

from crewline.forges.protocol import Forge
from crewline.forges.tokens import token
from crewline.model.forge import ForgeKind, Place


def connect(place: Place) -> Forge:
    """The adapter for the place's kind of forge. This makes no request."""
    # Imported here, so that a run with no forge never loads httpx.
    from crewline.forges.gitea import Gitea
    from crewline.forges.github import GitHub
    from crewline.forges.gitlab import GitLab

    if place.kind is ForgeKind.GITEA:
        return Gitea(place, token(place))
    if place.kind is ForgeKind.GITLAB:
        return GitLab(place, token(place))
    return GitHub(place, token(place))
