"""Finds the work tree that is using a branch. crewline never moves such a branch."""

import os
from pathlib import Path

from crewline.git.command import Git

# The files in which a rebase or a bisection records the branches that it will return to or update.
_BRANCH_RECORDS = (
    "rebase-merge/head-name",
    "rebase-merge/update-refs",
    "rebase-apply/head-name",
    "BISECT_START",
)


def checked_out_in(git: Git, common_dir: Path, branch: str) -> str | None:
    """The work tree that has the branch checked out."""
    ref = f"refs/heads/{branch}"
    # With one work tree and refs in files, reading HEAD saves starting git.
    is_plain = not any((common_dir / name).exists() for name in ("worktrees", "reftable"))
    if is_plain and ref.encode() not in (common_dir / "HEAD").read_bytes():
        return None
    return git.text("for-each-ref", "--format=%(worktreepath)", ref) or None


def rebased_or_bisected_in(common_dir: Path, branch: str) -> str | None:
    """The work tree that is in the middle of a rebase or a bisection of the branch."""
    names = {branch, f"refs/heads/{branch}"}
    for git_dir in (common_dir, *(common_dir / "worktrees").glob("*")):
        if any(names & _lines(git_dir / record) for record in _BRANCH_RECORDS):
            link = git_dir / "gitdir"
            dot_git = Path(os.fsdecode(link.read_bytes()).strip()) if link.is_file() else git_dir
            return str(dot_git.parent)
    return None


def _lines(file: Path) -> set[str]:
    try:
        return set(os.fsdecode(file.read_bytes()).splitlines())
    except (FileNotFoundError, NotADirectoryError):
        return set()
