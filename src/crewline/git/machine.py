"""Faults of the machine that can hide behind any failure: a repository that was moved, and a full disk."""

import contextlib
import os
import time
from pathlib import Path

from crewline.git.repository import Repository
from crewline.git.state_folder import has_moved
from crewline.model.errors import Fault, Moved
from crewline.process.disks import full_disk

_LOCKED_S = 1
"""Far longer than git needs a ref's lock."""


def machine_fault(repo: Repository, said: str = "") -> Fault | None:
    """What is wrong now, if anything. `said` is the output of something that failed."""
    if not (repo.git_dir.is_dir() and repo.root.is_dir()):
        return Moved(repo.root)
    disk = full_disk((repo.state, repo.common_dir, Path(os.environ.get("TMPDIR") or "/tmp")), said)
    return Fault(str(disk)) if disk else None


def unlock_after_move(repo: Repository, branch: str) -> None:
    """If the folder was moved while git wrote one of our refs, git could not find its lock again."""
    if not has_moved(repo.common_dir):
        return
    refs = repo.common_dir / "refs"
    for lock in [*refs.glob("crewline/**/*.lock"), refs / "heads" / f"{branch}.lock"]:
        with contextlib.suppress(FileNotFoundError):
            made = lock.stat().st_mtime
            time.sleep(min(max(0, made + _LOCKED_S - time.time()), _LOCKED_S))
            if lock.stat().st_mtime == made:
                lock.unlink()
