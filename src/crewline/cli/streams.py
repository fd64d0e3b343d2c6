"""Keeps a command running when the reader of its output exits, as in `crewline run … | head -1`."""

import io
import os
import stat
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _Pipe(io.FileIO):
    """Drops what is written once the reader has gone."""

    has_reader = True

    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except (BrokenPipeError, ConnectionResetError):
            self.has_reader = False
            return memoryview(data).nbytes


def prepare() -> None:
    sys.stdout, sys.stderr = _forgiving(sys.stdout), _forgiving(sys.stderr)


def has_reader() -> bool:
    """False once a write has shown that nobody reads standard output any more."""
    raw = getattr(sys.stdout.buffer, "raw", None)
    return not isinstance(raw, _Pipe) or raw.has_reader


def _forgiving(stream: TextIO | None) -> TextIO:
    if stream is None:  # closed from the start, as by `>&-`
        return open(os.devnull, "w", errors="replace")  # noqa: PTH123
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    stream.reconfigure(errors="replace")
    try:
        mode = os.fstat(stream.fileno()).st_mode
    except OSError:
        return stream
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False)),
        encoding=stream.encoding,
        errors="replace",
        line_buffering=stream.line_buffering or stream.write_through,
    )
