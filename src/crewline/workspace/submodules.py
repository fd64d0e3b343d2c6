"""Copies submodules into a workspace as plain files, from the user's checkout."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from crewline.git.objects import GITLINK
from crewline.git.repository import Repository
from crewline.model.errors import Fault
from crewline.workspace.files import make_room


def submodules(repo: Repository, commit: str, prefix: str = "") -> Iterator[tuple[str, Repository, str]]:
    """The path, repository and commit of each submodule, outer ones first."""
    for entry in repo.entries(commit):
        if entry.mode != GITLINK:
            continue
        path, folder = prefix + entry.path, repo.root / entry.path
        inner = Repository.find(folder) if (folder / ".git").exists() else None
        if inner is None or inner.git.run("cat-file", "-e", entry.id, ok=None).returncode:
            raise Fault(
                f"the submodule {path} is not checked out at {entry.id[:12]}. "
                "Run `git submodule update --init --recursive` in your checkout."
            )
        yield path, inner, entry.id
        yield from submodules(inner, entry.id, f"{path}/")


def fill_submodules(repo: Repository, commit: str, work: Path) -> None:
    for path, inner, inner_commit in submodules(repo, commit):
        target = make_room(work, path)
        target.mkdir()
        with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
            git = inner.own_index(Path(folder) / "index")
            git = git.but(f"--git-dir={inner.git_dir}", f"--work-tree={target}", cwd=target)
            git.run("read-tree", "-u", "--reset", inner_commit)
