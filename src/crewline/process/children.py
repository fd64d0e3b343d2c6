"""Child processes that die with this process, and whose output and exit code outlive it.

Each command is started by a keeper: see `keeper.py`.
"""

import asyncio
import contextlib
import marshal
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Mapping
from concurrent.futures import Future
from importlib.util import find_spec
from pathlib import Path

from crewline.model.base import Command
from crewline.process import keeper
from crewline.process.clock import running_time
from crewline.process.threads import blocking, to_the_end

_STRAYS_S = 2.5
# A keeper gets only the variables that Python needs to start, since a command can read those of its parent.
_KEEPER_VARIABLES = ("LANG", "LC_", "LD_", "DYLD_", "SYSTEMROOT", "COMSPEC", "PATH")
_idle_keepers: list[subprocess.Popen[bytes]] = []
"""Keepers are reused, since starting one takes longer than many gates do."""


def end_strays(tag: str) -> None:
    """End the processes that a dead driver left in a workspace. Its keepers get a moment to do that first."""
    deadline = running_time() + _STRAYS_S
    while keeper.tagged(tag):
        if running_time() > deadline:
            keeper.end(lambda: keeper.tagged(tag))
            return
        time.sleep(0.05)


def tail(file: Path, size: int) -> str:
    """The last `size` bytes of a file, as text."""
    with file.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - size))
        return stream.read().decode(errors="replace")


class Process:
    """One command. Its output and its exit code are files in `folder`."""

    _keeper: subprocess.Popen[bytes]
    _ended: asyncio.Future[bytes]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stdout = folder / "stdout"
        self.stderr = folder / "stderr"

    @property
    def exit_code(self) -> int | None:
        """The exit code, or None unless the command ended by itself."""
        try:
            return int((self.folder / "exit").read_text())
        except (FileNotFoundError, ValueError):
            return None

    def await_keeper(self) -> None:
        """Wait for a dead driver's keeper, which may still be recording how the command ended."""
        import psutil

        with contextlib.suppress(OSError, ValueError, psutil.Error):
            note, deadline = self.folder / "keeper", running_time() + 5 * _STRAYS_S
            while running_time() < deadline:
                found = psutil.Process(int(note.read_text()))
                if keeper.__file__ not in found.cmdline():
                    return
                time.sleep(0.02)

    def errors(self) -> str:
        """The end of the command's standard error."""
        return tail(self.stderr, 4000)

    def newest_start_time(self) -> float:
        """The time at which the newest process of the command's tree started."""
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
        final_file: str | None = None,
    ) -> AsyncIterator[None]:
        """Start the command. When the block ends, so has every process that the command started.

        `one_log` sends standard error to the `stdout` file.
        `final_file` is a file that the command writes last. If it exists when the block ends, the command
        gets a moment to exit by itself.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "exit").write_text(" ")  # reserves room, in case the disk fills up
        (self.folder / "stdin").write_bytes(stdin.encode(errors="replace"))
        for log in (self.stdout,) if one_log else (self.stdout, self.stderr):
            log.write_bytes(b"")
        self._keeper = parent = _take_keeper()
        (self.folder / "keeper").write_text(str(parent.pid))
        request = {
            "folder": str(self.folder),
            "command": str(command) if isinstance(command, str) else _resolved(command, env),
            "cwd": str(cwd),
            "env": {str(name): str(value) for name, value in env.items()},
            "one_log": one_log,
            "final_file": final_file or "",
        }
        _send(parent, request)
        self._ended = asyncio.wrap_future(_reply(parent))
        try:
            yield
        finally:
            if not self._ended.done():
                _send(parent, None)
            try:
                await to_the_end(self._ended)
            finally:
                if self._ended.result():
                    _idle_keepers.append(parent)
                elif keeper.TAG in env:  # someone killed the keeper itself
                    await blocking(end_strays, env[keeper.TAG])

    async def wait(self, seconds: float) -> bool:
        """Wait for at most `seconds` of running time. Gives whether the command has ended."""
        deadline = running_time() + seconds
        while True:
            await asyncio.wait([self._ended], timeout=seconds)
            if self._ended.done() or (seconds := deadline - running_time()) <= 0:
                return self._ended.done()


def start_keepers(wanted: int) -> None:
    """Have this many idle keepers, for commands that are about to start."""
    _idle_keepers.extend(_new_keeper() for _ in range(wanted - len(_idle_keepers)))


def _take_keeper() -> subprocess.Popen[bytes]:
    with contextlib.suppress(IndexError):
        while (idle := _idle_keepers.pop()).poll() is not None:
            pass
        return idle
    return _new_keeper()


def _new_keeper() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", keeper.__file__, _site()],
        cwd=Path(sys.executable).anchor,
        env={name: value for name, value in os.environ.items() if name.startswith(_KEEPER_VARIABLES)},
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _send(parent: subprocess.Popen[bytes], request: Mapping[str, object] | None) -> None:
    assert parent.stdin
    data = marshal.dumps(request)  # type: ignore[arg-type]
    with contextlib.suppress(BrokenPipeError):
        while data:
            data = data[parent.stdin.write(data) :]


def _reply(parent: subprocess.Popen[bytes]) -> Future[bytes]:
    """The byte with which a keeper says that its command has ended. Empty if the keeper died.

    It is read in a thread of its own, since a command may take hours.
    """
    assert parent.stdout
    reply, read = Future[bytes](), parent.stdout.read
    threading.Thread(target=lambda: reply.set_result(read(1)), daemon=True).start()
    return reply


def _site() -> str:
    """The folder from which a keeper imports psutil."""
    spec = find_spec("psutil")
    assert spec and spec.origin
    return str(Path(spec.origin).parent.parent)


def _resolved(argv: list[str], env: Mapping[str, str]) -> list[str]:
    # Windows finds a .cmd file only by its full name.
    found = shutil.which(argv[0], path=env.get("PATH")) if os.name == "nt" else None
    return [word.replace("\0", "") for word in (found or argv[0], *argv[1:])]
