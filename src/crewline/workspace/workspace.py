"""A private copy of the repository, of which only the files count.

crewline reads them through the user's git directory and an index of its own. So nothing that an agent does to
the workspace's own .git (commits, hooks, settings, refs) has any effect.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from crewline.git import commits
from crewline.git.command import Git, GitError
from crewline.git.repository import Repository
from crewline.model.base import Command, Record, digest
from crewline.model.jobs import Recipe
from crewline.process.keeper import TAG
from crewline.workspace.files import make_exact, make_room, remove, restore_permissions, write_whole
from crewline.workspace.leftovers import CACHES
from crewline.workspace.origin import RunOrigin, known_refs
from crewline.workspace.own_git import config_home, make_git_dir, make_global_config
from crewline.workspace.setup_command import setup_inputs
from crewline.workspace.snapshot import stage
from crewline.workspace.submodule_edits import WORK_SUBJECT, SubmoduleEdits, find_edits
from crewline.workspace.submodules import fill_submodules


class WorkspaceState(Record):
    """What a workspace knows from its last use. It is stored as JSON beside the workspace."""

    commit: str = ""
    setup: str = ""
    """A digest of the `setup` command."""
    manifests: str = ""
    """A digest of the manifests when `setup` last passed."""
    made: list[str] = []
    """The untracked paths that `setup` created. They are kept between jobs."""
    filled: list[str] = []
    """`made` without its empty folders. New files in an empty one may be part of the work."""
    in_submodules: list[str] = []
    """The files in submodules that `setup` changed for this job."""
    carried: list[str] = []
    """The paths that `carry` copied from the checkout. They are never committed."""
    litter: list[str] = []
    """The paths that the last agent's CLI creates or removes by itself."""
    run: str = ""


class Workspace:
    def __init__(self, repo: Repository, home: Path) -> None:
        self.repo = repo
        self.home = home
        self.id = digest(str(home))
        # Some tools take the project's name from its folder, and some break on a space.
        self._usual_path = home / "work" / re.sub(r"\s+", "-", repo.name)
        self.path = self._usual_path
        if not os.path.lexists(self.path):  # unsaved work may be under the project's earlier name
            self.path = next((each.parent for each in home.glob("work/*/.git")), self.path)
        # It has a folder of its own, since git writes a lock file beside it.
        self.global_config = home / "global" / "gitconfig"
        self._index = home / "index"
        self._excludes = home / "exclude"
        self._memory_file = home / "memory.json"
        self.origin = RunOrigin()
        """The origin of the run whose job is using this workspace."""

    @property
    def has_old_name(self) -> bool:
        return self.path != self._usual_path

    @cached_property
    def memory(self) -> WorkspaceState:
        file = self._memory_file
        return WorkspaceState.model_validate_json(file.read_bytes()) if file.exists() else WorkspaceState()

    def _remember(self, **changes: object) -> None:
        self.memory = self.memory.model_copy(update=changes)
        write_whole(self._memory_file, self.memory.model_dump_json())

    def _git(self) -> Git:
        if self.path.is_symlink() or not self.path.is_dir():
            make_room(self.home, f"work/{self.path.name}").mkdir()
        return self._git_on(self._index).but(cwd=None, **{TAG: str(self.home)})

    def _git_on(self, index: Path) -> Git:
        options = [f"--git-dir={self.repo.git_dir}", f"--work-tree={self.path}"]
        options += ["-c", f"core.excludesFile={self._excludes}"]
        return self.repo.own_index(index).but(*options, cwd=self.path)

    def enter(self, commit: str, recipe: Recipe, run: str) -> None:
        """Make the workspace contain only the commit's files, the carried files, and what `setup` made."""
        memory = self.memory
        if memory.setup != digest(str(recipe.setup)):
            memory = WorkspaceState(setup=digest(str(recipe.setup)))
        git = self._git()
        carried = self._carried(recipe)
        # A carried folder may be large, so it is copied only once for each run.
        reused = [path for path in carried if memory.run == run and os.path.isdir(self.path / path)]  # noqa: PTH112
        for special in restore_permissions(self.path, [*memory.made, *reused]):
            remove(Path(special))
        was_empty = _is_empty_folder(self.path)
        git.run("read-tree", "-u", "--reset", commit)
        if not was_empty:
            git.run("clean", "-ffdxq", *(f"--exclude={line}" for line in _patterns([*memory.made, *reused])))
        if (self.path / ".gitmodules").exists():
            fill_submodules(self.repo, commit, self.path)
        for path in carried:
            if path not in reused:
                _copy(self.repo.root / path, make_room(self.path, path))
        self.memory = memory
        self._remember(commit=commit, carried=carried, run=run, litter=[], in_submodules=[])
        self._write_git_files()

    def _carried(self, recipe: Recipe) -> list[str]:
        """The untracked paths in the checkout that `carry` names."""
        root = self.repo.root
        found = sorted(
            {path.relative_to(root).as_posix() for glob in recipe.carry for path in root.glob(glob)}
        )
        if not found:
            return []
        # A tracked file comes from the commit, never from the checkout.
        tracked = self.repo.git.but("--literal-pathspecs").fields("ls-files", "-z", "--", *found)
        mixed = [path for path in found if any(f"{each}/".startswith(f"{path}/") for each in tracked)]
        options = ("-z", "--others", "--directory", "--", *mixed)
        inside = self.repo.git.but("--literal-pathspecs").fields("ls-files", *options) if mixed else []
        return [path.rstrip("/") for path in (*found, *inside) if path not in mixed]

    def _write_git_files(self) -> None:
        """Write the ignore patterns, the workspace's own .git, and its global git config."""
        memory = self.memory
        configured = self.repo.config.get("core.excludesfile")
        user_excludes = Path(configured or config_home() / "git" / "ignore").expanduser()
        lines = [os.fsdecode(user_excludes.read_bytes())] if user_excludes.is_file() else []
        excludes = "\n".join([*lines, *CACHES, *_patterns([*memory.filled, *memory.carried])])
        make_exact(self._excludes, os.fsencode(excludes))
        refs = known_refs(self.repo, self.origin)
        make_git_dir(self.repo, self.path, memory.commit, self._index, excludes, refs)
        make_global_config(self.repo, self.path, self.global_config)

    def stale_manifests(self, setup: Command) -> str | None:
        """If `setup` has to run, the digest of the manifests to give to `setup_passed`. Otherwise None."""
        now = digest(self._git().text("ls-files", "-sz", "--", *setup_inputs(setup, self.path)))
        memory = self.memory
        if now == memory.manifests and all(os.path.lexists(self.path / path) for path in memory.made):
            return None
        self._remember(manifests="")
        return now

    def setup_passed(self, manifests: str) -> None:
        """Record what `setup` made, so that later jobs keep it. Its edits to tracked files are undone."""
        self.restore()
        others = self._git().fields("ls-files", "-z", "--others", "--directory")
        # A .pyc is matched to its source by size and whole seconds, so a kept one can hide an edit.
        made = [path.rstrip("/") for path in others if not path.endswith("__pycache__/")]
        made = list(self._without_carried(made, self.memory.carried))
        filled = [path for path in made if not _is_empty_folder(self.path / path)]
        in_submodules = self._submodule_edits(self._git(), ()).files
        self._remember(manifests=manifests, made=made, filled=filled, in_submodules=in_submodules)
        self._write_git_files()

    def _without_carried(self, paths: Iterable[str], carried: list[str]) -> Iterator[str]:
        """Leave out carried paths, and folders that exist only to contain them.

        `setup` did not make those.
        """
        for path in paths:
            if any(each.startswith(f"{path}/") for each in carried) and (self.path / path).is_dir():
                inside = (f"{path}/{each.name}" for each in (self.path / path).iterdir())
                yield from self._without_carried(inside, carried)
            elif path not in carried:
                yield path

    def restore(self) -> None:
        """Undo changes to tracked files. Untracked files stay."""
        restore_permissions(self.path, self.memory.made)
        self._git().run("read-tree", "-u", "--reset", self.memory.commit)

    def snapshot(self, litter: Sequence[str] = ()) -> str:
        """Commit the files as they are. If nothing changed, give the commit that was entered."""
        if litter:
            self._remember(litter=list(litter))
        restore_permissions(self.path, self.memory.made)
        try:
            return self._commit_files()
        except (GitError, PermissionError):
            # A job may have made a file unreadable, or the user's gc may have deleted blobs that only our
            # index refers to. Start again with a new index.
            restore_permissions(self.path, self.memory.made, files=True)
            self.repo.holder.await_gc()
            self._index.unlink(missing_ok=True)
            self._git().run("read-tree", self.memory.commit)
            return self._commit_files()

    def _commit_files(self) -> str:
        memory, git = self.memory, self._git()
        excluded = {*memory.litter, *memory.carried}
        parent = self._submodule_edits(git, {*excluded, *memory.in_submodules}).kept(self.repo, memory.commit)
        tree = stage(self.repo, git, memory.commit, memory.filled, excluded)
        if parent == memory.commit and tree == self.repo.objects.tree_of(parent):
            return parent
        return commits.commit(self.repo, tree, parent, WORK_SUBJECT)

    def _submodule_edits(self, git: Git, left_out: Collection[str]) -> SubmoduleEdits:
        return find_edits(self.repo, git, self.memory.commit, self._index, self._excludes, left_out)

    def peek(self, litter: Sequence[str] = ()) -> str | None:
        """The tree that `snapshot` would commit. It changes nothing, so a job may be using the workspace."""
        if self.path.is_symlink() or not self.path.is_dir():
            return None
        memory = self.memory
        excluded = {*litter, *memory.litter, *memory.carried}
        with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
            git = self._git_on(Path(shutil.copy2(self._index, folder)))
            return stage(self.repo, git, memory.commit, memory.filled, excluded, tidy=False)

    def unsaved_edits(self) -> str | None:
        """A commit of the files, or None if they are unchanged or a ref already has the same tree."""
        if not self.memory.commit or not self.path.is_dir():
            return None
        commit = self.snapshot()
        saved = self.repo.git.text("for-each-ref", "--format=%(tree)", "refs/crewline").split()
        is_saved = self.repo.objects.tree_of(commit) in saved
        return None if is_saved or commit == self.memory.commit else commit

    def unlock_index(self) -> None:
        (self.home / "index.lock").unlink(missing_ok=True)


def _patterns(paths: Iterable[str]) -> list[str]:
    """An ignore pattern that matches exactly each path."""
    return ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in paths]


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True)
    elif source.exists():
        shutil.copy2(source, target)
