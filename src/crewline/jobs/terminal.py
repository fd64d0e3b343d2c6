"""Connects an interactive agent to the user's terminal.

The agent gets a pseudo-terminal, and crewline relays the bytes. With the real terminal, the agent could type
commands into the user's shell, even from inside the sandbox.
"""

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from crewline.model.base import Command
from crewline.process.children import Process

SCREEN = threading.Lock()
"""Held by whoever writes to the terminal while a run works."""
_POLL_S = 0.1
# The keeper starts this as a session's leader, which may take a controlling terminal.
_ATTACH = (
    "import os, signal, sys; os.login_tty(os.open(sys.argv[1], os.O_RDWR)); "
    "signal.signal(signal.SIGPIPE, signal.SIG_DFL); os.execvp(sys.argv[2], sys.argv[2:])"
)


def has_terminal() -> bool:
    """Whether we may use the terminal.

    A job in the shell's background may not, since reading would stop it.
    """
    if not (os.isatty(0) and os.isatty(1)):
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # it is a terminal, though not our controlling one
        return True


async def run_on_screen(process: Process, command: Command, cwd: Path, env: Mapping[str, str]) -> None:
    """Run an interactive command. It has no time limit, since a person is present."""
    import termios

    our_end, agent_end = os.openpty()
    argv = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    try:
        termios.tcsetattr(agent_end, termios.TCSANOW, termios.tcgetattr(0))
        termios.tcsetwinsize(agent_end, termios.tcgetwinsize(1))
        attached = [sys.executable, "-I", "-S", "-c", _ATTACH, os.ttyname(agent_end), *argv]
        with SCREEN, _relayed(our_end):
            async with process.running(attached, cwd, env):
                while not await process.wait(_POLL_S):
                    with contextlib.suppress(termios.error):
                        termios.tcsetwinsize(agent_end, termios.tcgetwinsize(1))
    finally:
        os.close(our_end)
        os.close(agent_end)


@contextlib.contextmanager
def _relayed(agent: int) -> Iterator[None]:
    import termios
    import tty

    loop, before, typed = asyncio.get_running_loop(), termios.tcgetattr(0), bytearray()

    def show() -> bool:
        with contextlib.suppress(OSError):
            sys.stdout.buffer.write(data := os.read(agent, 65536))
            sys.stdout.buffer.flush()
            return bool(data)
        return False

    def listen() -> None:
        with contextlib.suppress(OSError):
            if data := os.read(0, 65536):
                typed.extend(data)
                loop.add_writer(agent, pass_on)
                return
        loop.remove_reader(0)

    def pass_on() -> None:  # a long paste does not fit at once
        with contextlib.suppress(BlockingIOError):
            del typed[: os.write(agent, typed)]
        if not typed:
            loop.remove_writer(agent)

    os.set_blocking(agent, False)
    tty.setraw(0)
    loop.add_reader(agent, show)
    loop.add_reader(0, listen)
    try:
        yield
    finally:
        loop.remove_reader(0)
        loop.remove_reader(agent)
        loop.remove_writer(agent)
        while show():
            pass
        with contextlib.suppress(termios.error):  # the window may be gone
            termios.tcsetattr(0, termios.TCSAFLUSH, before)
