"""Git commands that stay running and answer many requests, since starting git costs more than most work."""

import contextlib
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Callable
from typing import IO, TypeVar

from crewline.git.command import Git, GitError, complaint

T = TypeVar("T")
_REQUESTS_PER_PROCESS = 200  # then it is restarted, since git never frees what it has parsed


class Plumbing:
    """One long-running git command.

    The process starts at the first request, and again after a request that failed. It ends with crewline.
    """

    def __init__(self, git: Git, *args: str) -> None:
        self._git, self._args = git, args
        self._lock = threading.Lock()
        self._requests_left = 0
        self._cleanup = contextlib.ExitStack()
        weakref.finalize(self, self._cleanup.close)

    def ask(self, request: bytes, read: Callable[[IO[bytes]], T]) -> T:
        """Send a request, and give the answer.

        `read` must take exactly the answer from the stream, and raise EOFError if the answer is cut short.
        """
        with self._lock:
            if not self._requests_left or self._process.poll() is not None:
                self._start()
            assert self._process.stdin and self._process.stdout
            left = self._requests_left - 1
            self._requests_left = 0  # so that a new process starts if this answer is not read whole
            try:
                self._process.stdin.write(request)
                self._process.stdin.flush()
                answer = read(self._process.stdout)
            except (EOFError, BrokenPipeError):
                self._process.wait()
                self._errors.seek(0)
                cause = complaint(self._errors.read())
                raise GitError(f"git {self._args[0]} failed: {cause}") from None
            self._requests_left = left
            return answer

    def _start(self) -> None:
        self._cleanup.close()
        self._cleanup.enter_context(contextlib.suppress(BrokenPipeError))
        self._errors: IO[bytes] = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process: subprocess.Popen[bytes] = self._cleanup.enter_context(
            self._git.start(*self._args, stderr=self._errors)
        )
        self._requests_left = _REQUESTS_PER_PROCESS


def read_line(stream: IO[bytes]) -> bytes:
    """Read one line, without its newline."""
    if not (found := stream.readline()).endswith(b"\n"):
        raise EOFError
    return found[:-1]
