"""Transcripts in a shared journal, in pieces, since one can be larger than memory."""

import contextlib
import io
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from sqlalchemy import delete, func, insert, select
from sqlalchemy.exc import IntegrityError

from crewline.journal.database import Database
from crewline.journal.tables import transcripts
from crewline.model.errors import Fault

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_PIECE = 256_000


class Upload:
    """Copies a worker's growing file, in place of what any earlier try of the call left."""

    def __init__(self, database: Database, name: str, file: Path) -> None:
        self._database, self._name, self._file, self._sent = database, name, file, 0
        file.unlink(missing_ok=True)
        database.do(lambda each: each.execute(delete(transcripts).where(transcripts.c.name == name)))

    def catch_up(self) -> None:
        """A transcript is not worth stopping its call for."""
        with contextlib.suppress(FileNotFoundError, Fault), self._file.open("rb") as stream:
            stream.seek(self._sent)
            while data := stream.read(_PIECE):
                self._send(data)
                self._sent += len(data)

    def finish(self) -> None:
        self.catch_up()
        self._file.unlink(missing_ok=True)

    def _send(self, data: bytes) -> None:
        row = {"name": self._name, "start": self._sent, "data": data}
        with contextlib.suppress(IntegrityError):  # only the answer to the first try was lost
            self._database.do(lambda each: each.execute(insert(transcripts), row))


def download(database: Database, name: str) -> BinaryIO | None:
    end = func.max(transcripts.c.start + func.length(transcripts.c.data))
    size = database.do(lambda each: each.scalar(select(end).where(transcripts.c.name == name)))
    return io.BufferedReader(_Pieces(database, name, size), _PIECE) if size else None


class _Pieces(io.RawIOBase):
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
        before = (transcripts.c.name == self._name, transcripts.c.start <= self._position)
        query = select(transcripts).where(*before).order_by(transcripts.c.start.desc()).limit(1)
        piece, room = self._database.do(lambda each: each.execute(query).first()), memoryview(buffer)
        data = piece.data[self._position - piece.start :][: len(room)] if piece else b""
        room[: len(data)] = data
        self._position += len(data)
        return len(data)
