"""A repository and its journal. Reading runs through this does not import the engine."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crewline.journal.journal import Journal
from crewline.model.errors import BadInput
from crewline.reports.view import RunView
from crewline.workspace.repository import NoRepository, Repository


@dataclass
class Project:
    repo: Repository

    @classmethod
    def at(cls, folder: Path | None = None) -> "Project":
        try:
            return cls(Repository.find(folder or Path.cwd()))
        except NoRepository:
            from crewline.workspace.folder import stand_in

            return cls(stand_in(folder or Path.cwd()))

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.repo.records)

    def runs(self) -> list[str]:
        """Newest first."""
        return self.journal.runs() if self.repo.records.exists() else []

    def find(self, name: str | None) -> str:
        if not (self.repo.records.exists() and self.journal.runs(most=1)):
            if self.repo.is_folder:
                raise BadInput(f"{self.repo.root} is not in a git repository, and no run was started in it.")
            raise BadInput("there is no run in this repository yet. Start one with `crewline run`.")
        return self.journal.find(name)

    def lock_file(self, run: str) -> Path:
        return self.journal.file(run, "driver.lock")

    def is_live(self, run: str) -> bool:
        from crewline.workspace.locks import try_lock

        # Long enough to outlast another reader's probe.
        if lock := try_lock(self.lock_file(run), wait_s=0.06):
            lock.release()
        return lock is None

    def view(self, name: str | None) -> RunView:
        view = RunView(self.journal, self.find(name))
        view.refresh()
        if not view.state.ended:
            view.live = self.is_live(view.id)
            view.refresh()  # it may have stopped in between
        if not view.live:
            view.close_jobs()
        return view
