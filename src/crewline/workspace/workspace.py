"""A private copy of the repository. Only its files count.

We reach them through the user's git directory and an index of our own, so nothing that an agent does
to the workspace's own .git (hooks, config, refs) ever runs or matters.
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
from crewline.model.base import Record, digest
from crewline.model.jobs import Recipe
from crewline.model.packages import from_top
from crewline.process.keeper import TAG
from crewline.workspace.files import make_exact, make_room, open_up, remove, write_whole
from crewline.workspace.leftovers import CACHES
from crewline.workspace.outset import Outset, known_refs, setup_folder
from crewline.workspace.own_git import config_home, make_git_dir, make_global_config
from crewline.workspace.snapshot import stage
from crewline.workspace.submodule_edits import WORK_SUBJECT, SubmoduleEdits, find_edits
from crewline.workspace.submodules import fill_submodules

MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*", "Pipfile"),
    *("package.json", "package-lock.json", "pnpm-*.yaml", ".npmrc", "*.lock", "*.gemspec", "Gemfile"),
    *("go.mod", "go.sum", "Cargo.toml", "composer.json", "pom.xml", "*.gradle*", "Makefile"),
)


class Memory(Record):
    """What a workspace knows from its last use."""

    commit: str = ""
    setup: str = ""
    manifests: str = ""
    """Their digest when `setup` last passed."""
    made: list[str] = []
    """What `setup` left."""
    filled: list[str] = []
    """The same less its empty folders, which may be meant for work."""
    in_submodules: list[str] = []
    """The files there that `setup` has changed for this job."""
    carried: list[str] = []
    litter: list[str] = []
    """What the last agent's CLI drops or removes by itself."""
    run: str = ""


class Workspace:
    def __init__(self, repo: Repository, home: Path) -> None:
        self.repo = repo
        self.home = home
        self.id = digest(str(home))
        # Some tools take the project's name from its folder, and some break on a space.
        self._usual_path = home / "work" / re.sub(r"\s+", "-", repo.name)
        self.path = self._usual_path
        if not os.path.lexists(self.path):  # work may lie under a name that the project had before
            self.path = next((each.parent for each in home.glob("work/*/.git")), self.path)
        self.global_config = home / "global" / "gitconfig"  # git needs to write beside it
        self._index = home / "index"
        self._excludes = home / "exclude"
        self._memory_file = home / "memory.json"
        self.outset = Outset()
        """Of the run that it is about to serve."""

    @property
    def has_old_name(self) -> bool:
        return self.path != self._usual_path

    @cached_property
    def memory(self) -> Memory:
        file = self._memory_file
        return Memory.model_validate_json(file.read_bytes()) if file.exists() else Memory()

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
        """Hold exactly the commit's files, what is carried, and what `setup` made."""
        memory = self.memory
        if memory.setup != digest(str(recipe.setup)):
            memory = Memory(setup=digest(str(recipe.setup)))
        git = self._git()
        carried = self._carried(recipe)
        # A folder may be large, so it is copied once a run.
        reused = [path for path in carried if memory.run == run and os.path.isdir(self.path / path)]  # noqa: PTH112
        for odd in open_up(self.path, [*memory.made, *reused]):
            remove(Path(odd))
        was_empty = _is_empty_folder(self.path)
        git.run("read-tree", "-u", "--reset", commit)
        if not was_empty:
            git.run("clean", "-ffdxq", *(f"--exclude={line}" for line in _patterns([*memory.made, *reused])))
        if (self.path / ".gitmodules").exists():
            fill_submodules(self.repo, commit, self.path)
        for path in carried:
            if path not in reused:
                _copy(self.repo.root / path, make_room(self.path, path))
        self._remember(
            **memory.model_dump()
            | {"commit": commit, "carried": carried, "run": run}
            | {"litter": [], "in_submodules": []}
        )
        self._dress()

    def _carried(self, recipe: Recipe) -> list[str]:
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

    def _dress(self) -> None:
        memory = self.memory
        theirs = Path(
            self.repo.config.get("core.excludesfile") or config_home() / "git" / "ignore"
        ).expanduser()
        lines = [os.fsdecode(theirs.read_bytes())] if theirs.is_file() else []
        excludes = "\n".join([*lines, *CACHES, *_patterns([*memory.filled, *memory.carried])])
        make_exact(self._excludes, os.fsencode(excludes))
        make_git_dir(
            self.repo, self.path, memory.commit, self._index, excludes, known_refs(self.repo, self.outset)
        )
        make_global_config(self.repo, self.path, self.global_config)

    def stale_manifests(self, recipe: Recipe) -> str | None:
        """Their digest, if `setup` has to run."""
        if recipe.setup is None:
            return None
        words = recipe.setup.split() if isinstance(recipe.setup, str) else recipe.setup
        scripts = [word.removeprefix("./") for word in words if re.fullmatch(r"(\./)?\w[\w./-]{0,200}", word)]
        scripts += [from_top(setup_folder(recipe.setup), each) for each in scripts]
        specs = [f":(glob)**/{name}" for name in MANIFESTS]
        specs += [word for word in scripts if ".." not in word and (self.path / word).is_file()]
        now = digest(self._git().text("ls-files", "-sz", "--", *specs))
        memory = self.memory
        if now == memory.manifests and all(os.path.lexists(self.path / path) for path in memory.made):
            return None
        self._remember(manifests="")
        return now

    def setup_passed(self, manifests: str) -> None:
        self.restore()
        others = self._git().fields("ls-files", "-z", "--others", "--directory")
        # A .pyc is matched to its source by size and whole seconds, so a kept one can hide an edit.
        made = [path.rstrip("/") for path in others if not path.endswith("__pycache__/")]
        made = list(self._uncarried(made, self.memory.carried))
        filled = [path for path in made if not _is_empty_folder(self.path / path)]
        in_submodules = self._submodule_edits(self._git(), ()).files
        self._remember(manifests=manifests, made=made, filled=filled, in_submodules=in_submodules)
        self._dress()

    def _uncarried(self, paths: Iterable[str], carried: list[str]) -> Iterator[str]:
        """A folder that is there only to hold a carried file is not `setup`'s."""
        for path in paths:
            if any(each.startswith(f"{path}/") for each in carried) and (self.path / path).is_dir():
                inside = (f"{path}/{each.name}" for each in (self.path / path).iterdir())
                yield from self._uncarried(inside, carried)
            elif path not in carried:
                yield path

    def restore(self) -> None:
        """Undo changes to tracked files, and leave the rest."""
        open_up(self.path, self.memory.made)
        self._git().run("read-tree", "-u", "--reset", self.memory.commit)

    def snapshot(self, litter: Sequence[str] = ()) -> str:
        """Commit the files as they are. With no change, that is the commit that we entered."""
        if litter:
            self._remember(litter=list(litter))
        open_up(self.path, self.memory.made)
        try:
            return self._commit_files()
        except (GitError, PermissionError):
            # A job may have closed a file, or the user's gc may have taken blobs that only the index named.
            open_up(self.path, self.memory.made, files=True)
            self.repo.holder.await_gc()
            self._index.unlink(missing_ok=True)
            self._git().run("read-tree", self.memory.commit)
            return self._commit_files()

    def _commit_files(self) -> str:
        memory, git = self.memory, self._git()
        never = {*memory.litter, *memory.carried}
        parent = self._submodule_edits(git, {*never, *memory.in_submodules}).kept(self.repo, memory.commit)
        tree = stage(self.repo, git, memory.commit, memory.filled, never)
        if parent == memory.commit and tree == self.repo.objects.tree_of(parent):
            return parent
        return commits.commit(self.repo, tree, parent, WORK_SUBJECT)

    def _submodule_edits(self, git: Git, left_out: Collection[str]) -> SubmoduleEdits:
        return find_edits(self.repo, git, self.memory.commit, self._index, self._excludes, left_out)

    def peek(self, litter: Sequence[str] = ()) -> str | None:
        """The tree that `snapshot` would commit. Nothing here changes, so it may be in use."""
        if self.path.is_symlink() or not self.path.is_dir():
            return None
        memory = self.memory
        never = {*litter, *memory.litter, *memory.carried}
        with tempfile.TemporaryDirectory(prefix="crewline-") as folder:
            git = self._git_on(Path(shutil.copy2(self._index, folder)))
            return stage(self.repo, git, memory.commit, memory.filled, never, tidy=False)

    def unsaved_edits(self) -> str | None:
        """A commit of the files, unless they are the ones that we entered or a ref already holds them."""
        if not self.memory.commit or not self.path.is_dir():
            return None
        commit = self.snapshot()
        saved = self.repo.git.text("for-each-ref", "--format=%(tree)", "refs/crewline").split()
        is_saved = self.repo.objects.tree_of(commit) in saved
        return None if is_saved or commit == self.memory.commit else commit

    def unlock_index(self) -> None:
        (self.home / "index.lock").unlink(missing_ok=True)


def _patterns(paths: Iterable[str]) -> list[str]:
    return ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in paths]


def _is_empty_folder(path: Path) -> bool:
    return path.is_dir() and not any(path.iterdir())


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True)
    elif source.exists():
        shutil.copy2(source, target)
