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
    _writers: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def open(cls, repo: Repository, settings: ForgeSettings, target: Target) -> "Link":
        forge, trusted = connect(target.place), {login.lstrip("@").lower(): True for login in settings.trust}
        remote = Remote(repo, target, git_url(repo, settings, target.place), forge.git_header)
        if not target.upstream:
            return cls(forge, remote, forge, remote, trusted)
        theirs = replace(remote, url=_upstream_url(remote.url, target.place, target.upstream))
        return cls(forge, remote, connect(target.upstream), theirs, trusted)

    def trusts(self, login: str) -> bool:
        """Text from anyone else never reaches a prompt."""
        name = login.lower()
        if name not in self._writers:
            places = [self.forge] if self.upstream is self.forge else [self.forge, self.upstream]
            self._writers[name] = any(each.can_write(login) for each in places)
        return self._writers[name]


def _upstream_url(fork_url: str, fork: Place, upstream: Place) -> str:
    """Reached in the same way as the fork, such as over ssh."""
    start, found, end = fork_url.rpartition(fork.repo)
    return f"{start}{upstream.repo}{end}" if found else f"{upstream.url}/{upstream.repo}.git"
