"""The files of a commit, as collections that list the whole tree only when they must."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from crewline.git.objects import FOLDER
from crewline.git.repository import Repository
from crewline.model.packages import from_top, is_inside


@dataclass
class TrackedFiles(Collection[str]):
    """A commit's files. Most changes need only a few looked up, and listing a large tree is slow."""

    repo: Repository
    commit: str

    @cached_property
    def _all(self) -> list[str]:
        return [entry.path for entry in self.repo.entries(self.commit)]

    def __contains__(self, path: object) -> bool:
        entry = self.repo.objects.entry(self.commit, str(path))
        return entry is not None and entry.mode != FOLDER and str(PurePosixPath(entry.path)) == path

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


@dataclass
class FilesFromFolder(Collection[str]):
    """The same files, with paths relative to one folder."""

    tracked: TrackedFiles
    folder: str | None

    def __contains__(self, path: object) -> bool:
        whole = from_top(self.folder, str(path))
        return not whole.startswith("../") and whole in self.tracked

    def __iter__(self) -> Iterator[str]:
        return (path.removeprefix(f"{self.folder}/") for path in self.tracked if is_inside(self.folder, path))

    def __len__(self) -> int:
        return sum(1 for _ in self)
