"""Protects a run's commits from the user's `git gc --prune=now`.

That command deletes every object that no ref reaches, however new. So each commit of a run is made reachable
from one ref as soon as it is made. No ref is written while such a gc runs, since the gc has already chosen
what to keep. A bare `git prune` gives no sign that it is running, so it can't be waited for.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from crewline.git.command import Git, GitError
from crewline.git.objects import Objects
from crewline.model.errors import Fault

_WAIT_S = 120
_IDENTITY = "crewline <crewline@localhost> {time} +0000"


def held_ref(run: str) -> str:
    return f"refs/crewline/{run}/_held"


class CommitHolder:
    """Keeps commits reachable, by making each one a parent of the commit at a run's `held_ref`."""

    def __init__(
        self, git: Git, objects: Objects, common_dir: Path, always_prunes: Callable[[], bool]
    ) -> None:
        self._git, self._objects, self._common_dir = git, objects, common_dir
        self._always_prunes = always_prunes
        self._lock = threading.Lock()
        self._ref: str | None = None
        self._held: set[str] = set()
        self._repack_at_start = self._repack_when_asked = self._last_repack()

    @contextlib.contextmanager
    def holding(self, run: str) -> Iterator[None]:
        """Inside this block, commits are held under this run's ref."""
        self._ref, self._held = held_ref(run), set()
        try:
            yield
        finally:
            self._ref = None

    def hold(self, commit: str) -> str:
        """Hold a commit, and return it. Raises `GitError` if a gc has already deleted some of its objects."""
        with self._lock:
            if commit in self._held:
                return commit
            self.await_gc()
            repack = self._last_repack()
            if repack != self._repack_at_start:
                self._check_objects_exist(commit)
            if self._ref:
                self._add(self._ref, commit, repack)
                self._held.add(commit)
        return commit

    def _add(self, ref: str, commit: str, repack: int) -> None:
        before, tip = self._objects.id_of(ref), commit
        if before:
            who = _IDENTITY.format(time=int(time.time()))
            lines = [f"parent {before}", f"parent {commit}"]
            lines += [f"author {who}", f"committer {who}", "", "Hold the commits of a run", ""]
            tip = self._objects.write_commit(self._objects.tree_of(before), "\n".join(lines).encode())
        self._objects.update_ref(ref, tip)
        self.await_gc()
        if self._last_repack() != repack:  # a gc began while the ref was being written
            try:
                self._check_objects_exist(tip)
            except GitError:  # a broken ref would stop the user's own git
                if before:
                    self._objects.update_ref(ref, before)
                else:
                    self._objects.delete_ref(ref)
                raise

    def _check_objects_exist(self, commit: str) -> None:
        # This needs a new git process, since a long-running one remembers the objects that it has read.
        self._git.run("rev-list", "--objects", "--quiet", commit, "--not", "--branches", "--")

    def excuses_failure(self) -> bool:
        """Whether a gc is running, or has run since the last call. It may then be why git failed."""
        before, self._repack_when_asked = self._repack_when_asked, self._last_repack()
        return before != self._repack_when_asked or self._is_pruning()

    def await_gc(self) -> None:
        """Wait until no gc is pruning new objects, for up to two minutes."""
        deadline = time.monotonic() + _WAIT_S
        while self._is_pruning():
            if time.monotonic() > deadline:
                raise Fault(
                    f"`git gc` is still pruning {self._common_dir}, and could delete the run's new commits. "
                    "Wait until it has ended, then resume."
                )
            time.sleep(0.02)

    def _last_repack(self) -> int:
        try:
            return (self._common_dir / "objects" / "pack").stat().st_mtime_ns
        except OSError:
            return 0

    def _is_pruning(self) -> bool:
        """Whether a gc that may delete new objects is running. An ordinary gc spares them."""
        try:
            pid = int((self._common_dir / "gc.pid").read_bytes().split()[0])
        except (OSError, ValueError, IndexError):
            return False
        import psutil

        try:
            words = psutil.Process(pid).cmdline()
        except psutil.Error:
            return False
        is_gc = any(Path(word).name in ("gc", "git-gc") for word in words)
        return is_gc and (self._always_prunes() or any("prune" in word.lower() for word in words))
