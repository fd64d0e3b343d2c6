"""The folder in which a person finishes a task after `crewline take`. No agent ever gets it."""

from pathlib import Path

from crewline.git.repository import Repository
from crewline.model.base import Record
from crewline.workspace.files import write_whole
from crewline.workspace.workspace import Workspace

_NOTE = "taken.json"


class _Note(Record):
    checkout: str
    base: str


class Taken:
    def __init__(self, repo: Repository, run: str, number: int) -> None:
        """`number` is the number of the `take` command among the run's steering commands."""
        self.workspace = Workspace(repo, repo.state / "taken" / run / str(number))
        self.path = self.workspace.path

    @property
    def base(self) -> str | None:
        """The commit that the folder's work builds on. None if the folder is not ready, or is gone."""
        note = _note_of(self.path)
        return note.base if note and self.path.is_dir() else None

    def hand_over(self, base: str) -> None:
        """Mark the folder as ready for the person."""
        note = _Note(checkout=str(self.workspace.repo.root), base=base)
        write_whole(self.workspace.home / _NOTE, note.model_dump_json())


def checkout_of(folder: Path) -> Path | None:
    """The user's checkout, if this is the top of a folder that was taken from one of its runs."""
    note = _note_of(folder)
    return Path(note.checkout) if note else None


def _note_of(folder: Path) -> _Note | None:
    file = folder.parent.parent / _NOTE
    is_ours = folder.parent.name == "work" and file.is_file()
    return _Note.model_validate_json(file.read_bytes()) if is_ours else None


def of_run(repo: Repository, run: str) -> list[Workspace]:
    """The folders that were taken from this run."""
    return [Workspace(repo, home) for home in sorted((repo.state / "taken" / run).glob("*"))]
