"""Lets a workflow that changes no files run in a folder that is not a git repository.

Each run starts from a snapshot of the folder. The snapshots and the journal are kept in a git directory in
the state folder, so nothing is written to the folder itself.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from crewline.git.command import Git, nul_separated
from crewline.git.repository import Repository
from crewline.git.state_folder import usual_home
from crewline.model.base import digest
from crewline.model.errors import BadInput

_MOST_FILES = 5_000
MOST_MB = 100
_NOBODY = ("-c", "user.name=crewline", "-c", "user.email=crewline@localhost")


def folder_repository(folder: Path) -> Repository:
    """A repository for a plain folder. Its git directory is not made until the first snapshot."""
    root = folder.resolve()
    git_dir = usual_home() / "folders" / digest(str(root), length=12)
    return Repository(root, git_dir, git_dir, is_folder=True)


def snapshot(repo: Repository) -> str:
    """Commit the folder's files. HEAD stays unborn, so whatever needs a real repository still refuses."""
    listed = nul_separated(_within_limits(repo.root))
    repo.git_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(repo.git_dir / "snapshot.lock"), tempfile.TemporaryDirectory(dir=repo.git_dir) as scratch:
        Git(repo.git_dir).run("init", "-q", "--bare", "--template=")
        git = repo.own_index(Path(scratch, "index"))
        git.run("update-index", "--add", "-z", "--stdin", stdin=listed)
        commit = git.but(*_NOBODY).text("commit-tree", "-m", "Snapshot", git.text("write-tree"))
        repo.keep("snapshots", commit)
    return commit


def _within_limits(root: Path) -> Iterator[str]:
    size = 0
    for count, file in enumerate(_files(root, usual_home()), 1):
        size += file.lstat().st_size
        if count > _MOST_FILES or size > MOST_MB * 1_000_000:
            raise BadInput(
                f"{root} is not in a git repository, so a run would copy it, but it contains more "
                f"than {_MOST_FILES} files or {MOST_MB} MB. Start in a smaller folder, or in a repository."
            )
        yield file.relative_to(root).as_posix()


def _files(folder: Path, state: Path) -> Iterator[Path]:
    # Hidden files are left out: they often contain keys, and here nobody has chosen what to commit.
    for path in folder.iterdir():
        if path == state or (path.name.startswith(".") and path.name != ".ai"):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():
            yield from _files(path, state)
