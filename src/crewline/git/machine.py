"""Detects faults of the machine that can cause any other failure: a moved repository, and a full disk."""

import contextlib
import os
import time
from pathlib import Path

from crewline.git.repository import Repository
from crewline.git.state_folder import has_moved
from crewline.model.errors import Fault, Moved
from crewline.process.disks import full_disk

_STALE_LOCK_S = 1
"""The age at which a ref's lock file counts as stale. Git needs a lock for far less time."""


def machine_fault(repo: Repository, output: str = "") -> Fault | None:
    """The fault that the machine has now, if any. `output` is what a failed command printed."""
    if not (repo.git_dir.is_dir() and repo.root.is_dir()):
        return Moved(repo.root)
    disk = full_disk((repo.state, repo.common_dir, Path(os.environ.get("TMPDIR") or "/tmp")), output)
    return Fault(str(disk)) if disk else None


def unlock_after_move(repo: Repository, branch: str) -> None:
    """Remove stale locks on our refs. Git leaves one if the repository is moved while it writes a ref."""
    if not has_moved(repo.common_dir):
        return
    refs = repo.common_dir / "refs"
    for lock in [*refs.glob("crewline/**/*.lock"), refs / "heads" / f"{branch}.lock"]:
        with contextlib.suppress(FileNotFoundError):
            made = lock.stat().st_mtime
            time.sleep(min(max(0, made + _STALE_LOCK_S - time.time()), _STALE_LOCK_S))
            if lock.stat().st_mtime == made:
                lock.unlink()
