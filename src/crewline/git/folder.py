"""A folder that is no repository. Its runs start from a snapshot, which a git directory of ours holds."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import platformdirs
from filelock import FileLock

from crewline.git.command import Git
from crewline.git.repository import Repository
from crewline.model.base import digest
from crewline.model.errors import BadInput

MOST_FILES = 5_000
MOST_MB = 100
_NOBODY = ("-c", "user.name=crewline", "-c", "user.email=crewline@localhost")


def folder_repository(folder: Path) -> Repository:
    """A repository for a plain folder. Its git directory is not made until the first snapshot."""
    root = folder.resolve()
    git_dir = _state() / "folders" / digest(str(root), length=12)
    return Repository(root, git_dir, git_dir, is_folder=True)


def snapshot(repo: Repository) -> str:
    """Commit the folder's files. HEAD stays unborn, so whatever needs a real repository still refuses."""
    listed = b"".join(os.fsencode(path) + b"\0" for path in _within_limits(repo.root))
    repo.git_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(repo.git_dir / "snapshot.lock"), tempfile.TemporaryDirectory(dir=repo.git_dir) as scratch:
        Git(repo.git_dir).run("init", "-q", "--bare", "--template=")
        git = repo.own_index(Path(scratch, "index"))
        git.run("update-index", "--add", "-z", "--stdin", stdin=listed)
        commit = git.but(*_NOBODY).text("commit-tree", "-m", "Snapshot", git.text("write-tree"))
        repo.keep("snapshots", commit)
    return commit


def _state() -> Path:
    return platformdirs.user_state_path("crewline").resolve()


def _within_limits(root: Path) -> Iterator[str]:
    size = 0
    for count, file in enumerate(_files(root, _state()), 1):
        size += file.lstat().st_size
        if count > MOST_FILES or size > MOST_MB * 1_000_000:
            raise BadInput(
                f"{root} is not in a git repository, so a run would copy it, and it holds more than "
                f"{MOST_FILES} files or {MOST_MB} MB. Start in a smaller folder, or in a repository."
            )
        yield file.relative_to(root).as_posix()


def _files(folder: Path, state: Path) -> Iterator[Path]:
    # Nobody chose these files by committing them, and hidden ones are where keys are kept.
    for path in folder.iterdir():
        if path == state or (path.name.startswith(".") and path.name != ".ai"):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():
            yield from _files(path, state)
