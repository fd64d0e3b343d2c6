"""A forge's API and its git repository, for one run."""

from dataclasses import dataclass, field

from crewline.forges.locate import git_url
from crewline.forges.protocol import Forge
from crewline.forges.remote import Remote
from crewline.forges.table import connect
from crewline.git.repository import Repository
from crewline.model.forge import ForgeSettings, Target


@dataclass
class Link:
    forge: Forge
    remote: Remote
    _writers: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def open(cls, repo: Repository, settings: ForgeSettings, target: Target) -> "Link":
        forge = connect(target.place)
        return cls(forge, Remote(repo, target, git_url(repo, settings, target.place), forge.git_header))

    def trusts(self, login: str) -> bool:
        """Text from anyone else never reaches a prompt."""
        if login not in self._writers:
            self._writers[login] = self.forge.can_write(login)
        return self._writers[login]
