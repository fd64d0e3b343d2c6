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
_REQUESTS_PER_PROCESS = 200  # git never frees what it has parsed


class Plumbing:
    """It starts at the first request, and again after one that failed. It ends with us."""

    def __init__(self, git: Git, *args: str) -> None:
        self._git, self._args = git, args
        self._lock = threading.Lock()
        self._left = 0
        self._ending = contextlib.ExitStack()
        weakref.finalize(self, self._ending.close)

    def ask(self, request: bytes, read: Callable[[IO[bytes]], T]) -> T:
        """`read` takes exactly the answer, and raises EOFError if it is cut short."""
        with self._lock:
            if not self._left or self._process.poll() is not None:
                self._start()
            assert self._process.stdin and self._process.stdout
            left, self._left = self._left - 1, 0  # until the answer is whole, the stream is out of step
            try:
                self._process.stdin.write(request)
                self._process.stdin.flush()
                answer = read(self._process.stdout)
            except (EOFError, BrokenPipeError):
                self._process.wait()
                self._errors.seek(0)
                said = complaint(self._errors.read())
                raise GitError(f"git {self._args[0]} failed: {said}") from None
            self._left = left
            return answer

    def _start(self) -> None:
        self._ending.close()
        self._ending.enter_context(contextlib.suppress(BrokenPipeError))
        self._errors: IO[bytes] = self._ending.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._process: subprocess.Popen[bytes] = self._ending.enter_context(
            self._git.start(*self._args, stderr=self._errors)
        )
        self._left = _REQUESTS_PER_PROCESS


def line(stream: IO[bytes]) -> bytes:
    if not (found := stream.readline()).endswith(b"\n"):
        raise EOFError
    return found[:-1]
