"""A run's branch: in this repository alone, or also on the remote that machines share."""

from crewline.git.exchange import Exchange
from crewline.git.repository import Repository
from crewline.model.errors import Fault


class Branch:
    def __init__(self, repo: Repository, name: str) -> None:
        self._repo, self.name = repo, name

    def tip(self) -> str | None:
        return self._repo.tip(self.name)

    def move(self, commit: str, expected: str | None) -> bool:
        """Compare and swap. False if the branch was somewhere else."""
        return self._repo.move(self.name, commit, expected)


class SharedBranch(Branch):
    """The remote moves first, so a driver on any machine finds all that has landed."""

    def __init__(self, repo: Repository, name: str, exchange: Exchange, ref: str) -> None:
        super().__init__(repo, name)
        self._exchange, self._ref = exchange, ref

    def tip(self) -> str | None:
        """Whichever of the two is behind catches up."""
        for _ in range(10):
            ours, theirs = super().tip(), self._exchange.tip(self._ref)
            if ours == theirs:
                return ours
            if theirs and (not ours or self._repo.contains(theirs, ours)):
                self._repo.move(self.name, theirs, ours)
            elif ours and (not theirs or self._repo.contains(ours, theirs)):
                self._exchange.move(self._ref, ours, theirs)
            else:
                raise Fault(f"{self.name} has other commits here than on the remote. Merge {theirs} into it.")
        raise Fault(f"{self.name} keeps moving on the remote.")

    def move(self, commit: str, expected: str | None) -> bool:
        if not (
            self._repo.may_move(self.name, expected) and self._exchange.move(self._ref, commit, expected)
        ):
            return False
        return super().move(commit, expected)
