"""Keeps the machine from falling asleep, where the system has a command for that."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

_BUS = "DBUS_SYSTEM_BUS_ADDRESS"
_USUAL_BUS = "unix:path=/run/dbus/system_bus_socket"
# Older releases of systemd never ask for a password, and refuse --no-ask-password.
# A remote session may be allowed to inhibit only `idle`, which not every desktop obeys.
_INHIBIT = """
systemd-inhibit --no-ask-password --version && quiet=--no-ask-password
for what in idle:sleep idle; do
    systemd-inhibit $quiet --what=$what --who=crewline --why='A run is at work' cat && break
done
"""


@contextlib.contextmanager
def kept_awake() -> Iterator[None]:
    """Keep the machine awake inside this block. It never raises an error.

    The inhibitor runs `cat` on a pipe from this process, so it ends however this process dies.
    """
    inhibitor = _start_inhibitor()
    try:
        yield
    finally:
        if inhibitor:
            with inhibitor, contextlib.suppress(OSError):
                os.killpg(inhibitor.pid, signal.SIGKILL)  # it may be stuck before `cat`


def _start_inhibitor() -> subprocess.Popen[bytes] | None:
    with contextlib.suppress(OSError):
        if command := _command():
            return subprocess.Popen(
                command,
                cwd="/",
                env={name: os.environ[name] for name in ("PATH", _BUS) if name in os.environ},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # with no terminal to prompt on
            )
    return None


def _command() -> list[str] | None:
    if sys.platform == "darwin":
        return ["caffeinate", "-i", "cat"]
    # Containers often have the program, and no bus for it to talk to.
    has_bus = Path(os.environ.get(_BUS, _USUAL_BUS).removeprefix("unix:path=").partition(",")[0]).exists()
    return ["/bin/sh", "-c", _INHIBIT] if has_bus and shutil.which("systemd-inhibit") else None
