"""The file system as a sandboxed command sees it, described independently of any one sandbox."""

# Every command has hundreds of paths, and pathlib is slow.
# ruff: noqa: PTH113, PTH114, PTH116, PTH208

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path


class Appearance(Enum):
    """What a command finds at a path."""

    READ_ONLY = auto()
    """The real file or folder."""
    WRITABLE = auto()
    """The file or folder at `source`, which writes reach."""
    THROWAWAY_FOLDER = auto()
    """A folder that starts empty. What is written there is thrown away."""
    EMPTY_FOLDER = auto()
    """A read-only folder, with only what the view puts inside."""
    EMPTY_FILE = auto()
    """A read-only file with no content."""
    LINK = auto()
    """A symbolic link to `source`."""


@dataclass(frozen=True)
class Mount:
    appearance: Appearance
    source: str = ""


_READ_ONLY = Mount(Appearance.READ_ONLY)
_MAX_SHIELDED_ENTRIES = 500  # each entry costs every command a mount, so larger folders are not shielded


@dataclass
class View:
    """The exceptions to a file system that is otherwise visible and read-only.

    A deeper path overrides the folder that contains it. For one path, the last call counts.
    A path that does not exist is ignored.
    """

    mounts: dict[str, Mount] = field(default_factory=dict)
    """By absolute path."""

    def readable(self, *paths: Path) -> None:
        for path in _existing(paths):
            self.mounts[path] = _READ_ONLY

    def writable(self, *paths: Path) -> None:
        for path in _existing(paths):
            self.mounts[path] = Mount(Appearance.WRITABLE, path)

    def replace(self, path: Path, by: Path) -> None:
        """Show `by` at `path`, writable. `path` must exist, or be in a throwaway folder."""
        self.mounts[os.path.realpath(path)] = Mount(Appearance.WRITABLE, str(by))

    def throwaway(self, folder: Path, keep: Iterable[str] = ()) -> None:
        """Let the command write to `folder`, but throw that away. Entries named in `keep` stay, read-only."""
        for path in _existing([folder]):
            self.mounts[path] = Mount(Appearance.THROWAWAY_FOLDER)
            self._keep(path, keep)

    def pretend_exists(self, file: Path) -> None:
        """Show a missing file as an empty one, in a folder that stays read-only."""
        if os.path.lexists(file):
            return
        for folder in _existing([file.parent]):
            self.mounts[folder] = Mount(Appearance.EMPTY_FOLDER)
            self._keep(folder, os.listdir(folder))
            self.mounts[f"{folder}/{file.name}"] = Mount(Appearance.EMPTY_FILE)

    def hide(self, *paths: Path) -> None:
        for path in _existing(paths):
            if stat.S_ISDIR(os.stat(path).st_mode):
                self.mounts[path] = Mount(Appearance.EMPTY_FOLDER)
            elif not path.startswith("/dev/"):  # as with NETRC=/dev/null
                self.mounts[path] = Mount(Appearance.EMPTY_FILE)

    def parent_appearance(self, path: str) -> Appearance:
        """How the folder that contains `path` appears."""
        while path := path.rpartition("/")[0]:
            if path in self.mounts:
                return self.mounts[path].appearance
        return Appearance.READ_ONLY

    def shield_hidden_files(self) -> None:
        """Keep hidden files hidden if they are replaced during the job. Call this last.

        A mount on a file is lost when a program outside renames another file over it, which is how log-ins
        are saved. So each folder with a hidden file is rebuilt from its other entries.
        """
        hidden: dict[str, list[str]] = {}
        for path, mount in self.mounts.items():
            if mount.appearance is Appearance.EMPTY_FILE and os.path.isfile(path):
                folder, _, name = path.rpartition("/")
                hidden.setdefault(folder, []).append(name)
        for folder, names in sorted(hidden.items()):  # outer ones first, which keep the inner ones
            if self.parent_appearance(f"{folder}/{names[0]}") is not Appearance.READ_ONLY:
                continue
            if not os.access(folder, os.R_OK) or len(entries := os.listdir(folder)) > _MAX_SHIELDED_ENTRIES:
                continue
            copies = tuple(f"{name}." for name in names)  # drafts and backups contain the same secret
            others = (name for name in entries if f"{folder}/{name}" not in self.mounts)
            self._keep(folder, [name for name in others if not name.startswith(copies)])
            self.mounts[folder] = Mount(Appearance.EMPTY_FOLDER)

    def _keep(self, folder: str, names: Iterable[str]) -> None:
        for name in sorted(set(names) - {".", ".."}):
            path = f"{folder}/{name}"
            if os.path.islink(path):
                self.mounts[path] = Mount(Appearance.LINK, os.path.realpath(path))
            elif os.access(path, os.R_OK):
                self.mounts[path] = _READ_ONLY


def _existing(paths: Iterable[Path]) -> list[str]:
    """The paths that exist, with links resolved, since a mount on a link would land somewhere else."""
    return [os.path.realpath(path) for path in paths if os.access(path, os.F_OK)]
