"""The parent of one command at a time. If the driver dies, the keeper ends the command's whole tree.

Run as a script, so it starts quickly and imports nothing of crewline. Its standard input is a pipe from
the driver, which sends a command to start, or None to stop it. The pipe closes when the driver has died
in any way at all. A byte on standard output says that a command's tree has ended.
"""

# Importing pathlib would slow every start.
# ruff: noqa: PTH108, PTH110, PTH123

import contextlib
import marshal
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    import psutil

TAG = "CREWLINE_WORKSPACE"
"""Marks every process that was started for a workspace."""
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_S = 1.0
_FINISHING_S = 2.0
_DRIVER_GONE, _ENDED = "the driver is gone", "the command has ended"


def tagged(tag: str) -> "list[psutil.Process]":
    """The other processes whose `TAG` variable is `tag`."""
    import psutil

    found = psutil.process_iter(["environ"])
    return [
        each for each in found if (each.info["environ"] or {}).get(TAG) == tag and each.pid != os.getpid()
    ]


def end(find: "Callable[[], list[psutil.Process]]") -> None:
    """Terminate the processes that `find` gives, and kill those that stay.

    `find` is called again and again, since a dying process may fork.
    """
    import psutil

    terminated: set[int] = set()
    for waited in _pauses(10 * _GRACE_S):
        alive = False
        for process in find():
            with contextlib.suppress(psutil.Error):
                if process.status() == psutil.STATUS_ZOMBIE:
                    continue
                if waited > _GRACE_S:
                    process.kill()
                elif process.pid not in terminated:
                    terminated.add(process.pid)
                    process.terminate()
                alive = True
        if not alive:
            return


def _pauses(seconds: float) -> Iterator[float]:
    """Yields the time waited so far, with a short pause in between, for up to `seconds`.

    A long pause means that this process was suspended, so it counts for little.
    """
    waited = 0.0
    while waited < seconds:
        began = time.monotonic()
        yield waited
        time.sleep(0.01)
        waited += min(time.monotonic() - began, _GRACE_S / 2)


def _descendants(tag: str | None) -> "list[psutil.Process]":
    import psutil

    try:
        found = psutil.Process().children(recursive=True)
        # Only Linux makes orphans our children. Elsewhere they are found by their tag.
        return found + tagged(tag) if tag and sys.platform != "linux" else found
    except (OSError, psutil.Error):  # there is no /proc
        return []


def _end_group(group: int) -> None:
    """End the process group, for orphans that `tagged` misses. macOS hides its own programs' variables."""
    if _signal(group, "SIGTERM"):
        for _ in _pauses(_GRACE_S):
            _childless()
            if not _signal(group, "SIGCONT"):
                return
        _signal(group, "SIGKILL")


def _childless() -> bool:
    """Reap our children, and say whether none is left.

    This waits a moment, since a sandbox's first process ends just after the command.
    """
    if sys.platform == "linux":
        try:
            for _ in range(40):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
                time.sleep(0.001)
        except ChildProcessError:
            return True
    return False


def main(site: str) -> None:
    sys.path.append(site)
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    inbox: queue.SimpleQueue[object] = queue.SimpleQueue()

    def listen() -> None:
        with contextlib.suppress(EOFError, OSError, ValueError):
            while True:
                inbox.put(marshal.load(sys.stdin.buffer))
        inbox.put(_DRIVER_GONE)

    threading.Thread(target=listen, daemon=True).start()
    while (message := inbox.get()) != _DRIVER_GONE:
        if isinstance(message, dict):
            _run_command(inbox, **message)
            with contextlib.suppress(OSError):
                os.unlink(f"{message['folder']}/keeper")
            with contextlib.suppress(OSError):
                os.write(1, b".")
    os._exit(0)


def _run_command(
    inbox: "queue.SimpleQueue[object]",
    folder: str,
    command: str | list[str],
    cwd: str,
    env: dict[str, str],
    one_log: bool,
    final_file: str,
) -> None:
    """Run one command, then end whatever it started.

    The exit code goes to `folder`/exit, but only if the command ended by itself.
    `final_file` is a file that the command writes last. If it exists when the command is to be stopped,
    the command gets a moment to exit by itself.
    """
    with (
        open(f"{folder}/stdin", "rb") as stdin,
        open(f"{folder}/stdout", "ab") as out,
        open(f"{folder}/{'stdout' if one_log else 'stderr'}", "ab") as err,
    ):
        try:
            child = subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=out,
                stderr=err,
                start_new_session=True,  # so that a `kill 0` in a script does not reach the keeper
            )
        except (OSError, ValueError) as error:
            err.write(os.fsencode(f"{command[0]}: {getattr(error, 'strerror', error)}\n"))
            _record_exit(folder, 127)
            return

    def wait() -> None:
        child.wait()
        inbox.put((_ENDED, child.pid))

    waiter = threading.Thread(target=wait, daemon=True)
    waiter.start()
    while (message := inbox.get()) not in (None, _DRIVER_GONE, (_ENDED, child.pid)):
        pass
    if message == _DRIVER_GONE:
        inbox.put(_DRIVER_GONE)
    if child.returncode is None:
        # Freeze the command, so that it can't finish between the check below and the kill.
        _signal(child.pid, "SIGSTOP")
        if os.path.exists(final_file):
            _signal(child.pid, "SIGCONT")
            waiter.join(_FINISHING_S)
    code = child.returncode
    if code is None:
        _signal(child.pid, "SIGTERM")
    else:
        _record_exit(folder, code)
    if code is None or not _childless():
        _signal(child.pid, "SIGCONT")
        end(lambda: _descendants(env.get(TAG)))
        waiter.join(_GRACE_S)
        _childless()
    _end_group(child.pid)


def _signal(group: int, name: str) -> bool:
    """Send a signal to a process group. Gives whether the group has a process left."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(group, getattr(signal, name))
            return True
    return False


def _record_exit(folder: str, code: int) -> None:
    # The file is not truncated, since that would give up the room that was reserved for it.
    with open(os.open(f"{folder}/exit", os.O_WRONLY | os.O_CREAT, 0o666), "w") as record:
        record.write(str(code))


if __name__ == "__main__":
    main(*sys.argv[1:])
