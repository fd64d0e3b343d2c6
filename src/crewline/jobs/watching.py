"""Follows an agent's output, and enforces its time limits."""

import asyncio
import time
from collections.abc import Callable
from typing import BinaryIO

from crewline.backends.protocol import Stream
from crewline.jobs.interruption import BY_A_PERSON, Interruption
from crewline.model.calls import Failure, FailureKind
from crewline.model.settings import Limits
from crewline.process.children import Process
from crewline.process.clock import running_time
from crewline.process.threads import blocking

_LINE_LIMIT = 8_000_000
_CHUNK = 1_000_000
_POLL_S = 0.1
_STEERING_POLL_S = 0.5


class Follower:
    """Feeds a growing file to a stream, in whole lines and in bounded memory."""

    def __init__(self, file: BinaryIO, stream: Stream, show: Callable[[list[str]], None]) -> None:
        self._file, self._stream, self._show = file, stream, show
        self._partial = b""

    def read_some(self) -> bool:
        """Feed the next chunk. False if there was nothing new."""
        chunk = self._file.read(_CHUNK)
        lines, is_whole, rest = chunk.rpartition(b"\n")
        if is_whole:
            self._feed(self._partial + lines)
            self._partial = b""
        if len(self._partial) < _LINE_LIMIT:
            self._partial += rest
        return bool(chunk)

    async def read_rest(self) -> None:
        while self.read_some():
            await asyncio.sleep(0)
        if self._partial:
            self._feed(self._partial)

    def _feed(self, lines: bytes) -> None:
        self._show(self._stream.feed(lines.decode(errors="replace")))


async def watch(
    process: Process, follower: Follower, stream: Stream, limits: Limits, interruption: Interruption
) -> Failure | None:
    """Follow the agent until it ends. If it has to be stopped instead, give the reason."""
    started = last_output = last_steering_check = running_time()
    size, last_output_wall_time = 0, time.time()
    while not await process.wait(0 if follower.read_some() else _POLL_S):
        now = running_time()
        new_size = process.stdout.stat().st_size + process.stderr.stat().st_size
        if new_size != size:
            size, last_output, last_output_wall_time = new_size, now, time.time()
        if stream.fatal:
            return stream.fatal
        if now - last_steering_check > _STEERING_POLL_S:
            last_steering_check = now
            if await blocking(interruption.is_due):
                return BY_A_PERSON
        if now - started > limits.timeout_s:
            return _timeout(f"it was still working after {limits.timeout_s:g} s, the limit timeout_s")
        silence = now - last_output
        if silence > min(limits.idle_s, limits.gate_timeout_s):
            in_tool = stream.tool_open
            # If the agent doesn't report its tool calls, a process started after its last output is one.
            if in_tool is None:
                in_tool = size > 0 and process.newest_start_time() > last_output_wall_time - 1
            # A tool call may be a run of the tests, so it gets as long as a gate does.
            if in_tool and silence > limits.gate_timeout_s:
                return _timeout(
                    f"a tool call took over {limits.gate_timeout_s:g} s, the limit gate_timeout_s"
                )
            if not in_tool and silence > limits.idle_s:
                return _timeout(f"it was idle, printing nothing for {limits.idle_s:g} s, the limit idle_s")
    return None


def _timeout(message: str) -> Failure:
    return Failure(kind=FailureKind.TIMEOUT, message=message)
