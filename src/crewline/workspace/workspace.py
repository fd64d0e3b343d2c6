"""A private copy of the repository. Only its files count.

We reach them through the user's git directory and an index of our own, so nothing that an agent does
to the workspace's own .git (hooks, config, refs) ever runs or matters.
"""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from crewline.model.base import Record, digest
from crewline.model.jobs import Recipe
from crewline.workspace import commits
from crewline.workspace.files import make_room, remove, write_whole
from crewline.workspace.git import Git, GitError
from crewline.workspace.keeper import TAG
from crewline.workspace.own_git import config_home, make_git_dir, make_global_config
from crewline.workspace.repository import Repository
from crewline.workspace.submodules import fill_submodules

MANIFESTS = (
    *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "requirements/*", "Pipfile"),
    *("package.json", "package-lock.json", "pnpm-*.yaml", ".npmrc", "*.lock", "*.gemspec", "Gemfile"),
    *("go.mod", "go.sum", "Cargo.toml", "composer.json", "pom.xml", "*.gradle*", "Makefile"),
)
# Left by running the code, in projects that forgot to ignore them.
_NEVER_WORK = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store")


class Memory(Record):
    """What a workspace knows from its last use."""

    commit: str = ""
    setup: str = ""
    manifests: str = ""
    """Their digest when `setup` last passed."""
    made: list[str] = []
    """What `setup` left."""
    carried: list[str] = []
    run: str = ""


class Workspace:
    def __init__(self, repo: Repository, home: Path) -> None:
        self.repo = repo
        self.home = home
        self.path = home / "work" / repo.root.name  # some tools take the project's name from its folder
        self.global_config = home / "gitconfig"
        self._index = home / "index"
        self._excludes = home / "exclude"
        self._memory_file = home / "memory.json"

    @property
    def memory(self) -> Memory:
        file = self._memory_file
        return Memory.model_validate_json(file.read_bytes()) if file.exists() else Memory()

    def _remember(self, **changes: object) -> None:
        write_whole(self._memory_file, self.memory.model_copy(update=changes).model_dump_json())

    def _git(self) -> Git:
        if self.path.is_symlink() or not self.path.is_dir():
            make_room(self.home, f"work/{self.path.name}").mkdir()
        options = [f"--git-dir={self.repo.git_dir}", f"--work-tree={self.path}"]
        options += ["-c", f"core.excludesFile={self._excludes}"]
        return self.repo.own_index(self._index).but(*options, cwd=self.path, **{TAG: str(self.home)})

    def enter(self, commit: str, recipe: Recipe, run: str) -> None:
        """Hold exactly the commit's files, what is carried, and what `setup` made."""
        memory = self.memory
        if memory.setup != digest(str(recipe.setup)):
            memory = Memory(setup=digest(str(recipe.setup)))
        git = self._git()
        carried = self._carried(recipe)
        # A folder may be large, so it is copied once a run.
        reused = [path for path in carried if memory.run == run and (self.path / path).is_dir()]
        git.run("read-tree", "-u", "--reset", commit)
        git.run("clean", "-ffdxq", *(f"--exclude={line}" for line in _patterns([*memory.made, *reused])))
        if (self.path / ".gitmodules").exists():
            fill_submodules(self.repo, commit, self.path)
        for path in carried:
            if path not in reused:
                _copy(self.repo.root / path, make_room(self.path, path))
        self._remember(**{**memory.model_dump(), "commit": commit, "carried": carried, "run": run})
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
        filled = [path for path in memory.made if not _is_empty_folder(self.path / path)]
        excludes = "\n".join([*lines, *_NEVER_WORK, *_patterns([*filled, *memory.carried])])
        self._excludes.write_bytes(os.fsencode(excludes))
        make_git_dir(self.repo, self.path, memory.commit, self._index, excludes)
        make_global_config(self.global_config)

    def stale_manifests(self, recipe: Recipe) -> str | None:
        """Their digest, if `setup` has to run."""
        if recipe.setup is None:
            return None
        words = recipe.setup.split() if isinstance(recipe.setup, str) else recipe.setup
        scripts = [word.removeprefix("./") for word in words if re.fullmatch(r"(\./)?\w[\w./-]{0,200}", word)]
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
        self._remember(manifests=manifests, made=[path for path in made if path not in self.memory.carried])
        self._dress()

    def restore(self) -> None:
        """Undo changes to tracked files, and leave the rest."""
        self._git().run("read-tree", "-u", "--reset", self.memory.commit)

    def snapshot(self, litter: Sequence[str] = ()) -> str:
        """Commit the files as they are. With no change, that is the commit that we entered."""
        memory, git = self.memory, self._git()
        start = memory.commit
        if not self._add_all():
            # A repository made inside (`cargo new`) would be stored as a link with no content.
            git.run("read-tree", "--reset", start)
            while nested := [
                p for p in git.fields("ls-files", "-zo", "--exclude-standard") if p.endswith("/")
            ]:
                for folder in nested:
                    remove(self.path / folder / ".git")
            git.run("add", "-A")
        # A .gitignore can overrule our excludes, so these are taken out by name.
        if unwanted := [*litter, *memory.carried]:
            git.but("--literal-pathspecs").run("reset", "-q", start, "--", *unwanted)
        tree = git.text("write-tree")
        if tree == git.text("rev-parse", f"{start}^{{tree}}"):
            return start
        return commits.commit(self.repo, tree, start, "Work in progress")

    def _add_all(self) -> bool:
        added = self._git().run("add", "-A", ok=None)
        errors = added.stderr.decode(errors="replace")
        if "embedded git repository" in errors or "does not have a commit checked out" in errors:
            return False
        if added.returncode:
            raise GitError(f"the files in {self.path} could not be saved: {errors.strip()}")
        return True

    def has_unsaved_edits(self) -> bool:
        """Whether the files differ from the last checkout or snapshot."""
        if not self.memory.commit or not self.path.is_dir():
            return False
        git = self._git()
        git.run("update-index", "-q", "--refresh", ok=None)
        return bool(git.text("ls-files", "--modified", "--others", "--exclude-standard"))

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
