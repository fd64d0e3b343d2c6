"""The workspaces of one repository, shared by all its runs."""

import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Collection, Iterable, Iterator
from enum import StrEnum
from pathlib import Path

from filelock import FileLock

from crewline.git.repository import Repository
from crewline.model.base import Record
from crewline.model.errors import Fault
from crewline.process.children import end_strays
from crewline.process.locks import try_lock
from crewline.process.threads import blocking
from crewline.workspace.files import remove, write_whole
from crewline.workspace.workspace import Workspace


class Use(StrEnum):
    """What a workspace is for. A workspace is reused only for the same purpose."""

    AGENT = "agent"
    READER = "reader"
    """For agents that only read, and so need not wait for `setup`."""
    GATE = "gate"
    """No agent ever works in these."""
    HIDDEN = "hidden"
    """Only for hidden tests, so that no other gate's log can show anything that they leave behind."""
    FRESH = "fresh"
    """Used once."""


class Lease(Record):
    """A file that exists while a workspace is in use. Finding one in a free workspace means a crash."""

    keep: str | None = None
    """The folder of refs under which the workspace's files must be saved before it is reused."""
    receipt: str | None = None
    """The file to which the id of the saved commit is written."""
    litter: list[str] = []
    """Paths that the agent's CLI creates or removes by itself, and that are no part of the work."""


class Pool:
    def __init__(self, repo: Repository, seat: str = "", state: Path | None = None) -> None:
        self.repo = repo
        self.seat = seat
        """Tells apart the workers of one clone, since two may have the same job."""
        self._folder = (state or repo.state) / "workspaces"
        self._in_use: set[str] = set()
        """The workspaces that this process is using, whose locks need not be tried."""

    @contextlib.asynccontextmanager
    async def workspace(
        self, use: Use, wanted: str | None = None, spared: Collection[str] = ()
    ) -> AsyncIterator[Workspace]:
        """Use the workspace with the id `wanted` if it is free, else any whose id is not in `spared`."""
        with contextlib.ExitStack() as locks:
            workspace = await blocking(self._take, self._candidates(use, wanted, spared), use, locks)
            try:
                yield workspace
            finally:
                await blocking(self._save_and_release, workspace)
                if use is Use.FRESH:
                    await blocking(remove, workspace.home)

    def _candidates(self, use: Use, wanted: str | None, spared: Collection[str]) -> Iterator[Path]:
        for home in self._homes() if wanted else []:
            if home.name.startswith(use) and Workspace(self.repo, home).id == wanted:
                yield home
        for number in itertools.count(1):
            home = self._folder / f"{use}-{number}"
            if not (spared and Workspace(self.repo, home).id in spared):
                yield home

    def _take(self, candidates: Iterable[Path], use: Use, locks: contextlib.ExitStack) -> Workspace:
        for home in candidates:
            if home.name in self._in_use or not (lock := self._lock(home)):
                continue
            workspace = Workspace(self.repo, home)
            try:
                self._recover(workspace)
            except Fault:  # its files can't be saved yet, so they must stay
                lock.release()
                continue
            self._in_use.add(home.name)
            locks.callback(lock.release)
            locks.callback(self._in_use.discard, home.name)
            if use is Use.FRESH or workspace.has_old_name:
                remove(home)
                workspace = Workspace(self.repo, home)
            home.mkdir(exist_ok=True)
            self.lease(workspace, Lease())
            return workspace
        raise AssertionError("the candidates never run out")

    def _lock(self, home: Path) -> FileLock | None:
        return try_lock(home.with_suffix(".lock"))

    def lease(self, workspace: Workspace, lease: Lease) -> None:
        write_whole(workspace.home / "lease.json", lease.model_dump_json())

    def _lease_of(self, home: Path) -> Lease | None:
        try:
            return Lease.model_validate_json((home / "lease.json").read_bytes())
        except FileNotFoundError:
            return None

    def _save_and_release(self, workspace: Workspace) -> None:
        """Save the workspace's files if its lease asks for that, and remove the lease."""
        lease = self._lease_of(workspace.home)
        if lease and lease.keep:
            commit = workspace.snapshot(lease.litter)
            if commit != workspace.memory.commit:
                self.repo.keep(lease.keep, commit)
            if lease.receipt and Path(lease.receipt).parent.is_dir():
                write_whole(Path(lease.receipt), commit)
        (workspace.home / "lease.json").unlink(missing_ok=True)

    def _recover(self, workspace: Workspace) -> None:
        """If the workspace's last user crashed, end its processes and save its files."""
        if self._lease_of(workspace.home):
            end_strays(str(workspace.home))
            workspace.unlock_index()
            self._save_and_release(workspace)

    def _homes(self) -> list[Path]:
        return sorted(path for path in self._folder.glob("*") if path.is_dir())

    def _free(self) -> Iterator[Workspace]:
        for home in self._homes():
            if lock := self._lock(home):
                try:
                    yield Workspace(self.repo, home)
                finally:
                    lock.release()

    def recover(self) -> None:
        """End the processes and save the files that any dead driver left."""
        for workspace in self._free():
            with contextlib.suppress(Fault, OSError):
                self._recover(workspace)

    def await_receipt(self, receipt: Path) -> None:
        """Save the files of the call with this receipt, or wait for the process that is saving them."""
        for home in self._homes():
            while (lease := self._lease_of(home)) and lease.receipt == str(receipt):
                if lock := self._lock(home):
                    try:
                        self._recover(Workspace(self.repo, home))
                    finally:
                        lock.release()
                else:
                    time.sleep(0.05)

    def peek(self, receipt: Path) -> str | None:
        """The current files of the call with this receipt, as a tree or a commit."""
        for home in self._homes():
            if (lease := self._lease_of(home)) and lease.receipt == str(receipt):
                tree = Workspace(self.repo, home).peek(lease.litter)
                if self._lease_of(home) == lease:  # otherwise another job has used it meanwhile
                    return tree
        return receipt.read_text() if receipt.exists() else None

    def empty(self) -> tuple[int, list[str]]:
        """Remove every free workspace.

        Gives their number, and refs that save any edits made outside a call.
        """
        removed, refs = 0, []
        for workspace in self._free():
            self._recover(workspace)
            if workspace.home.name.startswith(Use.AGENT) and (commit := workspace.unsaved_edits()):
                refs.append(self.repo.keep("found", commit))
            remove(workspace.home)
            removed += 1
        return removed, refs
