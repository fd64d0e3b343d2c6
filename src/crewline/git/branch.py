"""A run's branch: in this repository alone, or also on the remote that machines share."""

from crewline.git.exchange import Exchange
from crewline.git.repository import Repository
from crewline.model.errors import Fault


class Branch:
    """A branch that exists only in this repository."""

    def __init__(self, repo: Repository, name: str) -> None:
        self._repo, self.name = repo, name

    def tip(self) -> str | None:
        return self._repo.tip(self.name)

    def move(self, commit: str, expected: str | None) -> bool:
        """Move the branch to `commit` if it is at `expected`. False if it was somewhere else."""
        return self._repo.move(self.name, commit, expected)

    def fetch_sent(self) -> None:
        """Get the commits that a person's command on another machine has sent for the run."""


class SharedBranch(Branch):
    """A branch with a copy on the remote.

    The remote's copy moves first, so a driver on any machine finds all that has landed.
    """

    def __init__(self, repo: Repository, name: str, exchange: Exchange, ref: str) -> None:
        super().__init__(repo, name)
        self._exchange, self._ref = exchange, ref

    def tip(self) -> str | None:
        """The branch's commit, after the copy that is behind has caught up with the other."""
        for _ in range(10):
            local, remote = super().tip(), self._exchange.tip(self._ref)
            if local == remote:
                return local
            if remote and (not local or self._repo.contains(remote, local)):
                self._repo.move(self.name, remote, local)
            elif local and (not remote or self._repo.contains(local, remote)):
                self._exchange.move(self._ref, local, remote)
            else:
                raise Fault(
                    f"the branch {self.name} has diverged from its copy on the remote. "
                    f"Merge the remote's commit {remote} into the branch, then resume."
                )
        raise Fault(
            f"the branch {self.name} keeps moving on the remote. "
            "Stop whatever else is pushing to it, then resume."
        )

    def fetch_sent(self) -> None:
        self._exchange.get_all()

    def move(self, commit: str, expected: str | None) -> bool:
        if not self._repo.may_move(self.name, expected):
            return False
        if not self._exchange.move(self._ref, commit, expected):
            return False
        return super().move(commit, expected)
