"""Faults of the machine that can hide behind any failure: a repository that was moved, and a full disk."""

import os
from pathlib import Path

from crewline.git.repository import Repository
from crewline.model.errors import Fault, Moved
from crewline.process.disks import full_disk


def machine_fault(repo: Repository, said: str = "") -> Fault | None:
    """What is wrong now, if anything. `said` is the output of something that failed."""
    if not (repo.git_dir.is_dir() and repo.root.is_dir()):
        return Moved(repo.root)
    disk = full_disk((repo.state, repo.common_dir, Path(os.environ.get("TMPDIR") or "/tmp")), said)
    return Fault(str(disk)) if disk else None
