"""Finds what a job changed in submodules. That can't land, so it is saved as a patch."""

import os
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from crewline.git import commits
from crewline.git.command import Git, nul_separated
from crewline.git.objects import GITLINK
from crewline.git.repository import Repository
from crewline.model.text import plain, some
from crewline.workspace.leftovers import is_tool_folder
from crewline.workspace.snapshot import has_content, within
from crewline.workspace.submodules import submodules

PATCH = "submodules.patch"
WORK_SUBJECT = "Work in progress"
_SUBJECT = "Keep changes to submodules"
_GITLINK_IN_AN_INDEX = int(GITLINK, 8).to_bytes(4)


@dataclass
class SubmoduleEdits:
    files: list[str] = field(default_factory=list)
    pointers: list[str] = field(default_factory=list)
    """A line for each submodule that was added, or moved to another commit."""
    patch: bytes = b""

    def kept(self, repo: Repository, parent: str) -> str:
        """Save the edits as a patch, in a commit on `parent`. Gives `parent` itself if there are none."""
        lines = [*([f"changed: {some(self.files, 20)}"] if self.files else []), *self.pointers]
        if not lines:
            return parent
        tree = commits.edited(repo, parent, {PATCH: ("100644", commits.blob(repo, self.patch))})
        return commits.commit(repo, tree, parent, "\n".join([_SUBJECT, "", *map(plain, lines)]))


def kept_edits(repo: Repository, since: str, commit: str) -> dict[str, str]:
    """The saved submodule edits among the snapshots from `since` to `commit`: a description by commit id."""
    found = {}
    while commit != since:
        head, _, message = repo.objects.content(commit).decode(errors="replace").partition("\n\n")
        subject, _, body = message.strip().partition("\n\n")
        parents = [line.removeprefix("parent ") for line in head.splitlines() if line.startswith("parent ")]
        if subject not in (_SUBJECT, WORK_SUBJECT) or len(parents) != 1:
            break
        if subject == _SUBJECT:
            found[commit] = body
        commit = parents[0]
    return found


def find_edits(
    repo: Repository, git: Git, start: str, index: Path, excludes: Path, left_out: Collection[str]
) -> SubmoduleEdits:
    """Find the edits. `git` uses the workspace's files and our `index`. Paths in `left_out` are ignored."""
    found, work = SubmoduleEdits(), git.cwd
    has_gitmodules = (work / ".gitmodules").is_file()
    # Most repositories have no submodule. Searching the index's bytes shows that without starting git.
    if not has_gitmodules and index.exists() and _GITLINK_IN_AN_INDEX not in index.read_bytes():
        return found
    links = {entry.path: entry.id for entry in repo.entries(start) if entry.mode == GITLINK}
    found.pointers = list(_moved(git, links))
    is_filled = repo.read(start, ".gitmodules") is not None
    # A repository that was committed with no .gitmodules is an empty folder in a workspace.
    for path, inner, commit in submodules(repo, start) if is_filled else ((each, repo, "") for each in links):
        if (work / path).is_dir() and (work / path).resolve() == work.resolve() / path:
            _compare(found, inner, commit, work, path, excludes, left_out)
    return found


def _moved(git: Git, links: dict[str, str]) -> Iterator[str]:
    """Describe each submodule that was added or moved to another commit.

    That shows in the workspace's own index, or in a repository that a job put in the submodule's place.
    """
    index, names = git.cwd / ".git" / "index", git.cwd / ".gitmodules"
    staged = git.but(GIT_INDEX_FILE=str(index)).fields("ls-files", "-zs", ok=None) if index.is_file() else []
    declared = names.read_text(errors="replace") if names.is_file() else ""
    moved = {}
    for head, _, path in (line.partition("\t") for line in staged if line.startswith(GITLINK)):
        commit = head.split()[1]
        if path in links and commit != links[path]:
            moved[path] = f"moved to the commit {commit}: {path}"
        elif path not in links and path in (line.partition("=")[2].strip() for line in declared.splitlines()):
            moved[path] = f"added as a submodule, which can land only as plain files: {path}"
    if with_own_git_dir := [path for path in links if os.path.lexists(git.cwd / path / ".git")]:
        for path in git.but("--literal-pathspecs").fields(
            "ls-files", "-z", "--modified", "--", *with_own_git_dir
        ):
            moved.setdefault(path, f"moved to another commit: {path}")
    yield from moved.values()


def _compare(
    found: SubmoduleEdits,
    inner: Repository,
    commit: str,
    work: Path,
    path: str,
    excludes: Path,
    left_out: Collection[str],
) -> None:
    """Add to `found` the files of the submodule at `path` that differ from its `commit`."""
    target = work / path
    with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
        # New objects go to a folder of ours, so that the user's submodule stays as it is.
        (objects := Path(folder, "objects")).mkdir()
        (objects / "info").mkdir()
        (objects / "info" / "alternates").write_bytes(os.fsencode(inner.common_dir / "objects"))
        options = (
            f"--git-dir={inner.git_dir}",
            f"--work-tree={target}",
            "-c",
            f"core.excludesFile={excludes}",
        )
        git = inner.own_index(Path(folder, "index"))
        git = git.but(*options, "--literal-pathspecs", cwd=target, GIT_OBJECT_DIRECTORY=str(objects))
        git.run("read-tree", commit or "--empty")
        before = git.text("write-tree")
        names = []
        for line in git.fields("ls-files", "-zts", "--modified", "--others", "--exclude-standard"):
            if line[0] == "?":
                name = line[2:]
                if not any(is_tool_folder(target, each) for each in PurePosixPath(name).parents[:-1]):
                    names.append(name)
            elif line[0] == "C":
                head, _, name = line.partition("\t")
                if not _is_as_committed(target / name, *head.split()[1:3]):
                    names.append(name)
        if not (names := [name for name in names if not within(f"{path}/{name.rstrip('/')}", left_out)]):
            return
        found.files += [f"{path}/{name}".rstrip("/") for name in names]
        listed = nul_separated(names)
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed, ok=None)
        prefixes = (f"--src-prefix=a/{path}/", f"--dst-prefix=b/{path}/")
        found.patch += git.run("diff-index", "--cached", "-p", "--binary", *prefixes, before).stdout


def _is_as_committed(file: Path, mode: str, blob: str) -> bool:
    """Compares raw bytes, since git sees a change in a file that was committed against its attributes."""
    if file.is_symlink() or not file.is_file():
        return False
    return mode == ("100755" if file.stat().st_mode & 0o100 else "100644") and has_content(file, blob)
