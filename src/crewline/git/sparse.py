"""The committed files that a sparse checkout leaves out."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from crewline.git.command import Git, nul_separated


def left_out(root: Path, folder: str) -> Path | None:
    """A copy of the files of `folder` that the checkout lacks for being sparse. None if it lacks none."""
    if not _may_be_sparse(root):
        return None
    listed = Git(root).fields("ls-files", "-zts", "--", folder, ok=None)
    skipped = (line for line in listed if line[0] == "S")
    absent = tuple(line for line in skipped if not os.path.lexists(root / line.partition("\t")[2]))
    return _copy(root, absent) / folder if absent else None


def _may_be_sparse(root: Path) -> bool:
    """Looks for the file of sparse patterns, which is cheaper than starting git."""
    git_dir = root / ".git"
    if git_dir.is_file():
        git_dir = root / os.fsdecode(git_dir.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return (git_dir / "info" / "sparse-checkout").exists()


@cache
def _copy(root: Path, entries: tuple[str, ...]) -> Path:
    """Check the index entries out into a temporary folder.

    The cache's key includes their blob ids, so a long-running process still sees a new commit's files.
    """
    copy = tempfile.mkdtemp(prefix="crewline-")
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    paths = nul_separated(line.partition("\t")[2] for line in entries)
    options = ("--ignore-skip-worktree-bits", f"--prefix={copy}/", "-z", "--stdin")
    Git(root).run("checkout-index", *options, stdin=paths)
    return Path(copy)
