"""The user's repository.

crewline reads it, adds objects to it, and writes only the run's branch and refs under refs/crewline/. It
never runs the user's hooks. Shallow and partial clones, linked worktrees and a detached HEAD all work.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from crewline.git.collecting import CommitHolder
from crewline.git.command import Git, GitError, complaint
from crewline.git.objects import FOLDER, GITLINK, Objects, TreeEntry
from crewline.git.patches import EditedLine, read_patch
from crewline.git.work_trees import checked_out_in, rebased_or_bisected_in
from crewline.model.errors import BadInput, Fault
from crewline.model.secrets import learn

_LEAST_GIT = (2, 38)  # for `merge-tree --write-tree`
_OUR_MOVE = "crewline"
"""The reflog message of each move of a branch that crewline makes."""
_USUAL_BASES = ("origin/HEAD", "main", "master", "trunk", "origin/main", "origin/master", "origin/trunk")
_CHECKOUT_ONLY = (
    "core.ignoreStat",
    "core.safecrlf",
    "core.sparseCheckout",
    "core.splitIndex",
    "core.untrackedCache",
    "index.sparse",
    "submodule.recurse",
)
"""Settings that suit the user's checkout, and are turned off for an index of ours."""


class NoRepository(BadInput):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"{folder} is not in a git repository. Run `git init` and commit first.")


@dataclass(frozen=True)
class TreeChange:
    """One changed file. Each side is a mode and a blob, or None where the file does not exist."""

    path: str
    old: tuple[str, str] | None
    new: tuple[str, str] | None


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path
    common_dir: Path
    is_folder: bool = False
    """The root is not a git repository, and the git directory belongs to crewline. See `git/folder.py`."""

    @classmethod
    def find(cls, start: Path) -> "Repository":
        wanted = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir")
        found = Git(start).run("rev-parse", *wanted, ok=None)
        if found.returncode:
            cause = found.stderr.decode(errors="replace").strip()
            if "not a git repository" in cause:
                raise NoRepository(start)
            raise BadInput(f"{start} is not in the work tree of a git repository: {cause}")
        root, git_dir, common = found.stdout.decode(errors="surrogateescape").splitlines()
        return cls(Path(root), Path(git_dir), (start / common).resolve())

    @property
    def name(self) -> str:
        """The project's name. Linked worktrees give the same one, since they share workspaces."""
        folder = self.root / ".git" if self.is_folder else self.common_dir
        return (folder.parent.name if folder.name.startswith(".") else folder.stem) or "project"

    @property
    def records(self) -> Path:
        """The folder of the journal and the transcripts."""
        return self.common_dir / "crewline"

    @cached_property
    def state(self) -> Path:
        """The folder of this repository's workspaces. Linked worktrees share it."""
        from crewline.git.state_folder import state_folder

        return state_folder(self.common_dir)

    @cached_property
    def git(self) -> Git:
        # This turns hooks off. It can't be /dev/null, since git-lfs installs its hooks wherever it points.
        no_hooks = f"core.hooksPath={self.records / 'no-hooks'}"
        git = Git(self.root, ("-c", no_hooks, "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"))
        return git.but(f"--git-dir={self.git_dir}", f"--work-tree={self.root}") if self.is_folder else git

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.git)

    @cached_property
    def holder(self) -> CommitHolder:
        def may_always_prune() -> bool:
            return self.config.get("gc.pruneexpire", "never") != "never"

        return CommitHolder(self.git, self.objects, self.common_dir, may_always_prune)

    def own_index(self, index: Path) -> Git:
        """Git with a private index file, and without the settings that suit only the user's checkout."""
        options = [word for name in _CHECKOUT_ONLY for word in ("-c", f"{name}=false")]
        # The checkout's file system may lack modes and links, but the workspaces are not on it.
        if os.name != "nt":
            options += ["-c", "core.fileMode=true", "-c", "core.symlinks=true"]
        return self.git.but(*options, GIT_INDEX_FILE=str(index))

    @cached_property
    def config(self) -> dict[str, str]:
        pairs = (field.partition("\n") for field in self.git.fields("config", "--list", "-z"))
        return {name: value if separator else "true" for name, separator, value in pairs}

    @cached_property
    def tags(self) -> dict[str, str]:
        return self.refs_under("refs/tags", "refs/tags")

    def refs_under(self, folder: str, renamed: str) -> dict[str, str]:
        """The object of each ref in `folder`, by the name that it would have in `renamed`."""
        listed = self.git.text("for-each-ref", "--format=%(refname) %(objectname)", folder)
        pairs = (line.rpartition(" ") for line in listed.split("\n") if line)
        return {renamed + ref.removeprefix(folder): id_ for ref, _, id_ in pairs}

    @cached_property
    def default_branch(self) -> str:
        """The branch that origin/HEAD names, or else `init.defaultBranch`. It may be "", or not exist."""
        if self.objects.id_of(head := "refs/remotes/origin/HEAD"):
            return self.git.text("symbolic-ref", "-q", head, ok=None).removeprefix("refs/remotes/origin/")
        return self.config.get("init.defaultbranch", "")

    def remote_url(self, remote: str) -> str:
        """The remote's URL, or "". Any password in it is masked in all later output."""
        url = self.config.get(f"remote.{remote}.url", "")
        learn({"remote": url})
        return url

    def require_recent_git(self) -> str:
        version = self.git.text("version")
        if tuple(map(int, re.findall(r"\d+", version)[:2])) < _LEAST_GIT:
            raise BadInput(
                f"crewline needs git 2.38 or later, and {shutil.which('git')} is {version}. "
                "Install a newer git, and put it first on PATH."
            )
        return version

    def resolve(self, ref: str) -> str:
        commit = self.git.text(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}", ok=None
        )
        if commit:
            return commit
        if self.is_folder:
            raise NoRepository(self.root)
        if ref == "HEAD":
            raise BadInput("this repository has no commit yet. Commit something first.")
        raise BadInput(f'"{ref}" names no commit, branch or tag of this repository.')

    def usual_base(self, commit: str) -> str:
        """The commit to compare `commit` with, when the user names none.

        That is HEAD if `commit` is on another branch, else the default branch, else the commit's parent.
        """
        if not self.contains(head := self.resolve("HEAD"), commit):
            return head
        for name in _USUAL_BASES:
            found = self.git.text("rev-parse", "-q", "--verify", f"{name}^{{commit}}", ok=None)
            if found and not self.contains(found, commit):
                return found
        if parent := self.git.text("rev-parse", "-q", "--verify", f"{commit}^", ok=None):
            return parent
        raise BadInput("there is nothing to compare this commit with. Name a base with --base REF.")

    def uncommitted(self) -> list[str]:
        if self.is_folder:
            return []
        return [line[3:] for line in self.git.fields("status", "--porcelain", "-z", "--no-renames")]

    def ignored(self) -> list[str]:
        """The checkout's ignored paths. Folders end in a slash."""
        return self.git.fields("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")

    def entries(self, commit: str, *paths: str) -> list[TreeEntry]:
        """The files at or under `paths`. With no paths, all files."""
        found = [entry for path in paths if (entry := self.objects.entry(commit, path))]
        if paths and all(entry.mode != FOLDER for entry in found):
            return sorted(found, key=lambda entry: entry.path)
        lines = self.git.but("--literal-pathspecs").fields("ls-tree", "-rz", commit, "--", *paths)
        split = ((*head.split(), path) for head, _, path in (line.partition("\t") for line in lines))
        return [TreeEntry(mode, id_, path) for mode, _, id_, path in split]

    def read(self, commit: str, path: str) -> bytes | None:
        entry = self.objects.entry(commit, path)
        return self.objects.content(entry.id) if entry and entry.mode not in (FOLDER, GITLINK) else None

    def changed(self, base: str, commit: str) -> list[str]:
        return [change.path for change in self.changes(base, commit)]

    def changes(self, base: str, commit: str) -> list[TreeChange]:
        output = self.objects.diff(base, commit, "-z", "--no-renames", "--ignore-submodules=none")
        fields = os.fsdecode(output).split("\0")[:-1]
        found = []
        for head, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old, new, status = head[1:].split()
            sides = (None if status == "A" else (old_mode, old), None if status == "D" else (new_mode, new))
            found.append(TreeChange(path, *sides))
        return found

    def edited_lines(self, base: str, commit: str, without: list[str]) -> Iterator[EditedLine]:
        """The added and removed lines, except those of the files in `without`."""
        options = ("-M", "-U0", "--text")  # without --text, a .gitattributes could hide lines
        if without:
            patch = self.git.text("diff-tree", "-r", *options, base, commit, "--", *_excluding(without))
        else:
            patch = os.fsdecode(self.objects.diff(base, commit, *options))
        return read_patch(patch)

    def diff(self, base: str, commit: str, *options: str, without: Sequence[str] = ()) -> str:
        """A diff as text. It comes from `diff-tree`, which ignores the user's diff settings and drivers."""
        found = self.git.run(
            "diff-tree", "-r", "-M", *(options or ["-p"]), base, commit, "--", *_excluding(without)
        )
        return found.stdout.decode(errors="replace")

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.git.run("merge-base", "--is-ancestor", ancestor, commit, ok=(0, 1)).returncode == 0

    def keep(self, folder: str, commit: str) -> str:
        """Put a commit under a ref, so that `git gc` never deletes it. Gives the ref."""
        ref = kept_ref(folder, commit)
        self.objects.update_ref(ref, commit)
        return ref

    def kept(self, run: str) -> list[str]:
        """A run's refs, oldest first."""
        refs = self.git.text(
            "for-each-ref", "--sort=creatordate", "--format=%(refname)", f"refs/crewline/{run}"
        )
        return refs.splitlines()

    def tip(self, branch: str) -> str | None:
        return self.objects.id_of(f"refs/heads/{branch}")

    def may_move(self, branch: str, expected: str | None) -> bool:
        """Whether the branch is at `expected`. Raises a fault if a work tree is using the branch."""
        if self.tip(branch) != expected:
            return False
        if work_tree := checked_out_in(self.git, self.common_dir, branch):
            raise Fault(
                f"{branch} is checked out in {work_tree}, so crewline won't add commits to it. "
                "Switch to another branch there, then resume."
            )
        if work_tree := rebased_or_bisected_in(self.common_dir, branch):
            raise Fault(
                f"{branch} is being rebased or bisected in {work_tree}, so crewline won't add commits to it. "
                "Finish or abort that, switch to another branch, then resume."
            )
        return True

    def work_tree_using(self, branch: str) -> str | None:
        """The work tree that has the branch checked out, or is rebasing or bisecting it."""
        work_tree = checked_out_in(self.git, self.common_dir, branch)
        return work_tree or rebased_or_bisected_in(self.common_dir, branch)

    def move(self, branch: str, commit: str, expected: str | None) -> bool:
        """Move the branch to `commit` if it is at `expected`. False if it was somewhere else."""
        if not self.may_move(branch, expected):
            return False
        try:
            self.objects.update_ref(f"refs/heads/{branch}", commit, expected or "0" * len(commit))
        except GitError:
            if self.tip(branch) == expected:
                raise
            return False  # a person moved it just now
        return True

    def create_branch(self, branch: str, commit: str) -> bool:
        """Create a branch. False if it exists already, even at this very commit."""
        ref = f"refs/heads/{branch}"
        options = ("--create-reflog", "--no-deref", "-m", _OUR_MOVE)
        done = self.git.run("update-ref", *options, ref, commit, "0" * len(commit), ok=None)
        if done.returncode and not self.git.text("for-each-ref", "--count=1", ref):
            raise GitError(f"git can't make the branch {branch}: {complaint(done.stderr)}")
        return not done.returncode

    def moves(self, branch: str) -> list[tuple[str, bool]]:
        """The branch's reflog: each commit that it has been at, and whether crewline put it there."""
        options = ("--walk-reflogs", "--no-show-signature", "--format=%H %gs")
        lines = self.git.text("log", *options, f"refs/heads/{branch}", "--", ok=None).splitlines()
        return [(commit, why == _OUR_MOVE) for commit, _, why in (line.partition(" ") for line in lines)]

    def delete_refs(self, refs: Mapping[str, str]) -> bool:
        """Delete all the refs if each is still at its given commit. Otherwise delete none, and give False."""
        lines = "".join(f"delete {ref} {commit}\n" for ref, commit in refs.items())
        done = self.git.run("update-ref", "--no-deref", "--stdin", stdin=os.fsencode(lines), ok=None)
        return not done.returncode


def kept_ref(folder: str, commit: str) -> str:
    return f"refs/crewline/{folder}/{commit[:12]}"


def _excluding(paths: Sequence[str]) -> list[str]:
    return [f":(exclude,literal){path}" for path in paths]


def top_or_here(folder: Path) -> Path:
    """The top of the repository that contains `folder`. Outside a repository, `folder` itself."""
    return Path(Git(folder).text("rev-parse", "--show-toplevel", ok=None) or folder)
