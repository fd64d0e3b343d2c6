"""Keeps the user's `git gc --prune=now` from taking what a run still needs.

It deletes every object that no ref holds, however new. So each commit of a run goes under one ref as soon as
it is made, and no ref is written while such a gc runs, since that has already chosen what to keep.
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
_HOLDING = "crewline <crewline@localhost> {time} +0000"


def held_ref(run: str) -> str:
    return f"refs/crewline/{run}/_held"


class Holder:
    def __init__(
        self, git: Git, objects: Objects, common_dir: Path, always_prunes: Callable[[], bool]
    ) -> None:
        self._git, self._objects, self._common_dir = git, objects, common_dir
        self._always_prunes = always_prunes
        self._lock = threading.Lock()
        self._ref: str | None = None
        self._held: set[str] = set()
        self._first = self._excused = self._last_repack()

    @contextlib.contextmanager
    def holding(self, run: str) -> Iterator[None]:
        """Meanwhile, commits are held for this run."""
        self._ref, self._held = held_ref(run), set()
        try:
            yield
        finally:
            self._ref = None

    def hold(self, commit: str) -> str:
        """Gives the commit back. A `GitError` says that a gc has taken a part of it."""
        with self._lock:
            if commit in self._held:
                return commit
            self.await_gc()
            repack = self._last_repack()
            if repack != self._first:
                self._check_whole(commit)
            if self._ref:
                self._add(self._ref, commit, repack)
                self._held.add(commit)
        return commit

    def _add(self, ref: str, commit: str, repack: int) -> None:
        before, tip = self._objects.id_of(ref), commit
        if before:
            who = _HOLDING.format(time=int(time.time()))
            lines = [f"tree {self._objects.tree_of(before)}", f"parent {before}", f"parent {commit}"]
            lines += [f"author {who}", f"committer {who}", "", "Hold the commits of a run", ""]
            tip = self._objects.write("commit", "\n".join(lines).encode())
        self._objects.update_ref(ref, tip)
        self.await_gc()
        if self._last_repack() != repack:  # one began just now
            try:
                self._check_whole(tip)
            except GitError:  # a broken ref would stop the user's own git
                if before:
                    self._objects.update_ref(ref, before)
                else:
                    self._objects.delete_ref(ref)
                raise

    def _check_whole(self, commit: str) -> None:
        # In a new process, since one that stays running remembers what it has read.
        self._git.run("rev-list", "--objects", "--quiet", commit, "--not", "--branches", "--")

    def excuses_failure(self) -> bool:
        """Whether a gc has run since the last time that this said so."""
        before, self._excused = self._excused, self._last_repack()
        return before != self._excused or self._is_pruning()

    def await_gc(self) -> None:
        deadline = time.monotonic() + _WAIT_S
        while self._is_pruning():
            if time.monotonic() > deadline:
                raise Fault(f"`git gc` is pruning {self._common_dir}. Resume once it has ended.")
            time.sleep(0.02)

    def _last_repack(self) -> int:
        try:
            return (self._common_dir / "objects" / "pack").stat().st_mtime_ns
        except OSError:
            return 0

    def _is_pruning(self) -> bool:
        """A usual gc spares new objects, so nothing waits for that."""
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
