"""Stores transcripts in a shared journal, in pieces, since a transcript can be larger than memory.

With SQLite they are files beside the database.
"""

import contextlib
import io
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from crewline.journal.database import Database, Duplicate
from crewline.model.errors import Fault

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_PIECE = 256_000
_SEND = "INSERT INTO transcripts (name, start, data) VALUES (:name, :start, :data)"
_SIZE = "SELECT max(start + length(data)) FROM transcripts WHERE name = :name"
_PIECE_AT = """
    SELECT start, data FROM transcripts WHERE name = :name AND start <= :position ORDER BY start DESC LIMIT 1
"""


class Upload:
    """Copies a worker's growing transcript to the database, replacing that of any earlier try."""

    def __init__(self, database: Database, name: str, file: Path) -> None:
        self._database, self._name, self._file, self._sent = database, name, file, 0
        file.unlink(missing_ok=True)
        database.execute("DELETE FROM transcripts WHERE name = :name", name=name)

    def catch_up(self) -> None:
        """Send what is new. Errors are ignored, since a transcript is not worth failing a call for."""
        with contextlib.suppress(FileNotFoundError, Fault), self._file.open("rb") as stream:
            stream.seek(self._sent)
            while data := stream.read(_PIECE):
                self._send(data)
                self._sent += len(data)

    def finish(self) -> None:
        self.catch_up()
        self._file.unlink(missing_ok=True)

    def _send(self, data: bytes) -> None:
        with contextlib.suppress(Duplicate):  # an earlier try succeeded, but its reply was lost
            self._database.execute(_SEND, name=self._name, start=self._sent, data=data)


def download(database: Database, name: str) -> BinaryIO | None:
    [(size,)] = database.execute(_SIZE, name=name)
    return io.BufferedReader(_Pieces(database, name, size), _PIECE) if size else None


class _Pieces(io.RawIOBase):
    """A stored transcript as a seekable file."""

    def __init__(self, database: Database, name: str, size: int) -> None:
        self._database, self._name, self._size, self._position = database, name, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        found = self._database.execute(_PIECE_AT, name=self._name, position=self._position)
        start, piece = found[0] if found else (0, b"")
        room = memoryview(buffer)
        data = piece[self._position - start :][: len(room)]
        room[: len(data)] = data
        self._position += len(data)
        return len(data)
