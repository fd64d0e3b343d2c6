"""The parent of one command, which outlives us just long enough to end that command's whole tree.

Run as a script, so it starts quickly and imports nothing of crewline. Its standard input is a pipe from
the driver. That closes when the driver wants the command stopped, or has died in any way at all.
"""

# Importing pathlib would slow every start.
# ruff: noqa: PTH110, PTH123

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    import psutil

TAG = "CREWLINE_WORKSPACE"
"""Marks every process that was started for a workspace."""
_PR_SET_CHILD_SUBREAPER = 36
_GRACE_S = 1.0
_CLOSING_S = 2.0


def tagged(tag: str) -> "list[psutil.Process]":
    import psutil

    found = psutil.process_iter(["environ"])
    return [
        each for each in found if (each.info["environ"] or {}).get(TAG) == tag and each.pid != os.getpid()
    ]


def end(find: "Callable[[], list[psutil.Process]]") -> None:
    """Ask, then kill; and look again each time, since a dying process may fork."""
    import psutil

    asked: set[int] = set()
    started = time.monotonic()
    while time.monotonic() - started < 10 * _GRACE_S:
        alive = False
        for process in find():
            with contextlib.suppress(psutil.Error):
                if process.status() == psutil.STATUS_ZOMBIE:
                    continue
                if time.monotonic() - started > _GRACE_S:
                    process.kill()
                elif process.pid not in asked:
                    asked.add(process.pid)
                    process.terminate()
                alive = True
        if not alive:
            return
        time.sleep(0.01)


def _descendants() -> "list[psutil.Process]":
    import psutil

    found = psutil.Process().children(recursive=True)
    # Only Linux hands us the orphans.
    return found if sys.platform == "linux" or TAG not in os.environ else found + tagged(os.environ[TAG])


def _childless() -> bool:
    """It waits a moment, since a sandbox's first process ends just after the command."""
    if sys.platform == "linux":
        try:
            for _ in range(40):
                if not os.waitpid(-1, os.WNOHANG)[0]:
                    time.sleep(0.001)
        except ChildProcessError:
            return True
    return False


def main(site: str, folder: str, closing: str, shell: str, *command: str) -> None:
    """The exit code goes to `folder`/exit, but only if the command ended by itself.

    `closing` is a file that the command writes as its last act. Once that exists, it is let finish.
    """
    sys.path.append(site)
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        with open(f"{folder}/stdin", "rb") as stdin:
            # Its own session, so that a `kill 0` in a script does not reach the keeper.
            child = subprocess.Popen(
                command[0] if shell else command, shell=bool(shell), stdin=stdin, start_new_session=True
            )
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        _record(folder, 127)
        return
    ended, over = threading.Event(), threading.Event()

    def wait() -> None:
        child.wait()
        ended.set()
        over.set()

    def watch() -> None:
        os.read(0, 1)
        over.set()

    threading.Thread(target=wait, daemon=True).start()
    threading.Thread(target=watch, daemon=True).start()
    over.wait()
    if not ended.is_set():
        _signal(child.pid, "SIGSTOP")  # so that it can't finish between our look and our kill
        if os.path.exists(closing):
            _signal(child.pid, "SIGCONT")
            ended.wait(_CLOSING_S)
    code = child.returncode
    if code is None:
        _signal(child.pid, "SIGTERM")
    else:
        _record(folder, code)
    if code is None or not _childless():
        _signal(child.pid, "SIGCONT")
        end(_descendants)
    os._exit(0)


def _signal(group: int, name: str) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.killpg(group, getattr(signal, name))


def _record(folder: str, code: int) -> None:
    with open(f"{folder}/exit", "w") as record:
        record.write(str(code))


if __name__ == "__main__":
    main(*sys.argv[1:])
