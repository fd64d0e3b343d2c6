"""A forge's API and its git repository, for one run."""

from dataclasses import dataclass, field, replace

from crewline.forges.locate import git_url
from crewline.forges.protocol import Forge
from crewline.forges.remote import Remote
from crewline.forges.table import connect
from crewline.git.repository import Repository
from crewline.model.forge import ForgeSettings, Place, Target


@dataclass
class Link:
    forge: Forge
    """Where the run's branch and its tasks' pull requests are."""
    remote: Remote
    upstream: Forge
    """Where the issues and the last pull request are. Without `forge.upstream`, that is the same place."""
    upstream_remote: Remote
    _is_trusted: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def open(cls, repo: Repository, settings: ForgeSettings, target: Target) -> "Link":
        forge, trusted = connect(target.place), {login.lstrip("@").lower(): True for login in settings.trust}
        remote = Remote(repo, target, git_url(repo, settings, target.place), forge.git_header)
        if not target.upstream:
            return cls(forge, remote, forge, remote, trusted)
        upstream_remote = replace(remote, url=_upstream_url(remote.url, target.place, target.upstream))
        return cls(forge, remote, connect(target.upstream), upstream_remote, trusted)

    def trusts(self, login: str) -> bool:
        """Whether the user has write access or is in `forge.trust`. Nobody else's text reaches a prompt."""
        name = login.lower()
        if name not in self._is_trusted:
            places = [self.forge] if self.upstream is self.forge else [self.forge, self.upstream]
            self._is_trusted[name] = any(each.can_write(login) for each in places)
        return self._is_trusted[name]


def _upstream_url(fork_url: str, fork: Place, upstream: Place) -> str:
    """The parent's git URL, with the same transport as the fork's, such as ssh."""
    start, found, end = fork_url.rpartition(fork.repo)
    return f"{start}{upstream.repo}{end}" if found else f"{upstream.url}/{upstream.repo}.git"
