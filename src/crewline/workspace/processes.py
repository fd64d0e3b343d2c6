"""Child processes that die with us, and whose output and exit code outlive us."""

import asyncio
import contextlib
import os
import shutil
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from crewline.model.base import Command
from crewline.workspace import keeper

T = TypeVar("T")


async def to_the_end(work: Awaitable[T]) -> T:
    """Let `work` finish before a cancellation goes on, so that nothing runs behind a released lock."""
    task = asyncio.ensure_future(work)
    cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            cancelled = True
    if cancelled:
        task.exception()
        raise asyncio.CancelledError
    return task.result()


async def blocking(work: Callable[..., T], *args: object) -> T:
    return await to_the_end(asyncio.to_thread(work, *args))


def end_strays(tag: str) -> None:
    """End what a dead driver left in a workspace. Its keepers come first: one may be recording an exit."""
    import psutil

    _, alive = psutil.wait_procs(keeper.tagged(tag), timeout=0)
    for _ in range(50):
        if not alive:
            return
        psutil.wait_procs(alive, timeout=0.05)
        alive = keeper.tagged(tag)
    keeper.end(lambda: keeper.tagged(tag))


def tail(file: Path, size: int) -> str:
    with file.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - size))
        return stream.read().decode(errors="replace")


class Process:
    """One command. All that it printed, and how it ended, is in `folder`."""

    _keeper: asyncio.subprocess.Process

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stdout = folder / "stdout"
        self.stderr = folder / "stderr"

    @property
    def exit_code(self) -> int | None:
        """None unless it ended by itself."""
        try:
            return int((self.folder / "exit").read_text())
        except (FileNotFoundError, ValueError):
            return None

    def errors(self) -> str:
        return tail(self.stderr, 4000)

    def youngest(self) -> float:
        """When the newest process of its tree started."""
        import psutil

        with contextlib.suppress(psutil.Error):
            tree = psutil.Process(self._keeper.pid).children(recursive=True)
            return max((each.create_time() for each in tree), default=0)
        return 0

    @contextlib.asynccontextmanager
    async def running(
        self,
        command: Command,
        cwd: Path,
        env: Mapping[str, str],
        *,
        stdin: str = "",
        one_log: bool = False,
        closing: str | None = None,
    ) -> AsyncIterator[None]:
        """When the block ends, so has every process that the command started."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "exit").unlink(missing_ok=True)
        (self.folder / "stdin").write_bytes(stdin.encode(errors="replace"))
        with self.stdout.open("wb") as out, self.stderr.open("wb") as err:
            self._keeper = await asyncio.create_subprocess_exec(
                *(sys.executable, "-I", "-S", keeper.__file__, _site(), self.folder, closing or ""),
                *(["shell", command] if isinstance(command, str) else ["", *_resolved(command, env)]),
                cwd=cwd,
                env=env,
                stdin=asyncio.subprocess.PIPE,
                stdout=out,
                stderr=out if one_log else err,
                start_new_session=True,
            )
        try:
            yield
        finally:
            assert self._keeper.stdin
            self._keeper.stdin.close()
            await to_the_end(self._keeper.wait())
            if self._keeper.returncode and keeper.TAG in env:  # someone killed the keeper itself
                await blocking(end_strays, env[keeper.TAG])

    async def wait(self, seconds: float) -> bool:
        """Whether it has ended."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._keeper.wait()
        return self._keeper.returncode is not None


def _site() -> str:
    spec = find_spec("psutil")
    assert spec and spec.origin
    return str(Path(spec.origin).parent.parent)


def _resolved(argv: list[str], env: Mapping[str, str]) -> list[str]:
    # Windows finds a .cmd file only by its full name.
    found = shutil.which(argv[0], path=env.get("PATH")) if os.name == "nt" else None
    return [word.replace("\0", "") for word in (found or argv[0], *argv[1:])]
