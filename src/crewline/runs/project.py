"""A repository and its journal. Reading runs through this does not import the engine."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from crewline.crew.layers import folders
from crewline.git.repository import NoRepository, Repository
from crewline.journal.journal import Journal
from crewline.journal.state import RunView
from crewline.model.errors import BadInput, missing_extra
from crewline.runs.location import database_url, schema_of

if TYPE_CHECKING:
    from crewline.journal.postgres import Postgres

_MANIFESTS = (
    *("pyproject.toml", "setup.py", "package.json", "go.mod", "Cargo.toml", "composer.json", "pom.xml"),
    *("build.gradle", "build.gradle.kts"),
)


def _taken_from(root: Path) -> Path | None:
    """If `root` is a folder that `take` made, the checkout that it came from."""
    if root.parent.name != "work":  # the usual case needs no import
        return None
    from crewline.workspace.taken import checkout_of

    return checkout_of(root)


def frozen_json(view: RunView) -> str:
    """The stored `Frozen` of the run's latest crew, with its secrets still sealed."""
    return view.journal.get(view.crews[-1].frozen if view.crews else view.started.frozen)


def crew_place() -> tuple[Path, str]:
    """The repository's root and the package, for a command that only reads the crew.

    Outside a repository, the root is the current folder.
    """
    try:
        project = Project(Repository.find(Path.cwd()), folder=Path.cwd())
    except BadInput:
        return Path.cwd(), ""
    return project.repo.root, project.package


@dataclass
class Project:
    """The repository in which a command was given, and its journal, which is opened on first use."""

    repo: Repository
    is_local: bool = False
    """Use SQLite even if a database is set. For work that is not a run, such as `prove`."""
    folder: Path | None = None
    """Where the command was given."""

    @classmethod
    def at(cls, folder: Path | None = None) -> "Project":
        folder = folder or Path.cwd()
        try:
            repo = Repository.find(folder)
        except NoRepository:
            from crewline.git.folder import folder_repository

            return cls(folder_repository(folder))
        # In a folder that `take` made, a person means the run that it came from.
        if checkout := _taken_from(repo.root):
            return cls(Repository.find(checkout))
        return cls(repo, folder=folder)

    @cached_property
    def here(self) -> Path:
        """The folder of the checkout in which the command was given."""
        root = self.repo.root
        folder = (self.folder or root).resolve()
        return root / folder.relative_to(root.resolve()) if folder.is_relative_to(root.resolve()) else root

    @cached_property
    def home(self) -> Path:
        """The folder whose `.ai/` applies: the nearest that has one, from `here` up, or else the root."""
        root = self.repo.root
        below_root = (each for each in (self.here, *self.here.parents) if root in each.parents)
        return next((each for each in below_root if (each / ".ai").is_dir()), root)

    @property
    def is_at_manifest(self) -> bool:
        return any((self.here / name).is_file() for name in _MANIFESTS)

    @cached_property
    def package(self) -> str:
        """The package that a new run works on, as a path from the root. Empty for the whole repository.

        That is `home`. In a project with no settings yet, it is `here` if that has a manifest, as for `init`.
        """
        root, folder = self.repo.root, self.home
        if folder == root != self.here and self.is_at_manifest and folders(root)[-1].settings() is None:
            folder = self.here
        return "" if folder == root else folder.relative_to(root).as_posix()

    def local(self) -> "Project":
        return Project(self.repo, is_local=True, folder=self.folder)

    @cached_property
    def _url(self) -> str | None:
        return None if self.is_local else database_url(self.repo)

    @property
    def is_shared(self) -> bool:
        """Whether the journal is in PostgreSQL, so that workers run the jobs."""
        return self._url is not None

    @cached_property
    def postgres(self) -> "Postgres":
        assert self._url
        if not (find_spec("dbos") and find_spec("psycopg")):
            raise BadInput(missing_extra("a shared database", "workers"))
        from crewline.journal.postgres import Postgres

        return Postgres(self._url, schema_of(self.repo))

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.repo.records, self.postgres if self.is_shared else None)

    @property
    def has_journal(self) -> bool:
        """Ask this before reading `journal`, so that a command that only looks creates no file."""
        return self.is_shared or self.repo.records.exists()

    def runs(self) -> list[str]:
        """The ids of all runs, newest first."""
        return self.journal.runs() if self.has_journal else []

    def find(self, name: str | None) -> str:
        """The id of the run that `name` means. With no name, the latest run's."""
        if not (self.has_journal and self.journal.runs(most=1)):
            if self.repo.is_folder:
                raise BadInput(f"{self.repo.root} is not in a git repository, and no run was started in it.")
            raise BadInput("there is no run in this repository yet. Start one with `crewline run`.")
        return self.journal.find(name)

    def is_live(self, run: str) -> bool:
        return self.journal.is_live(run)

    def view(self, name: str | None) -> RunView:
        return self.renewed(RunView(self.journal, self.find(name)))

    @contextlib.contextmanager
    def while_idle(self, view: RunView, wait_s: float) -> Iterator[None]:
        """Take the run's lock and refresh the view, for a change that no driver may race with."""
        if not (lock := self.journal.lock(view.id, wait_s)):
            view.refresh()
            if view.steering.is_paused:
                raise BadInput(f"run {view.id} is still pausing. Try again when its calls have finished.")
            raise BadInput(f"run {view.id} is still running. Pause it first: crewline pause {view.id}")
        try:
            view.refresh()
            yield
        finally:
            lock.release()

    def renewed(self, view: RunView) -> RunView:
        """Bring a view up to date, reading only the events that it has not seen."""
        view.refresh()
        view.live = False
        if not view.state.ended:
            view.live = self.is_live(view.id)
            view.refresh()  # it may have stopped in between
        if not view.live:
            view.close_jobs()
        return view
