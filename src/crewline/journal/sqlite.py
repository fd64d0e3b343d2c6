"""The journal of one machine: an SQLite file, and a file lock for each run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine
from sqlalchemy.exc import DBAPIError, IntegrityError

from crewline.journal.database import Database, Lock, T, bring_up_to_date, revision
from crewline.journal.tables import REVISION
from crewline.model.errors import Fault


class Sqlite(Database):
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._file = folder / "journal.sqlite"
        self._turn = threading.Lock()
        url = URL.create("sqlite", database=str(self._file))
        with self._faults():
            self._connection = create_engine(url, connect_args={"timeout": 30}).connect()
            # With WAL this survives any kill. A power cut may lose the last events, but never the file.
            self._connection.exec_driver_sql("PRAGMA synchronous=NORMAL")
            self._connection.commit()
        if self.do(revision) != REVISION:
            self.do(self._prepare)

    def _prepare(self, connection: Connection) -> None:
        from filelock import FileLock

        with FileLock(self._file.with_suffix(".lock")):
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver opens no transaction for DDL
            bring_up_to_date(connection, str(self._file))

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise Fault(f"the journal {self._file} can't be used: {error.orig}") from error

    def do(self, work: Callable[[Connection], T]) -> T:
        with self._turn, self._faults(), self._connection.begin():
            return work(self._connection)

    def lock(self, run: str, wait_s: float) -> Lock | None:
        from crewline.process.locks import try_lock

        folder = self._file.parent / "runs" / run
        folder.mkdir(parents=True, exist_ok=True)
        return try_lock(folder / "driver.lock", wait_s)

    def is_locked(self, run: str) -> bool:
        if lock := self.lock(run, 0.06):  # long enough to outlast another reader's probe
            lock.release()
        return lock is None

    def guard(self, connection: Connection, run: str) -> None:
        """SQLite has one writer at a time, and a file lock is never lost."""

    def close(self) -> None:
        self._connection.close()
        self._connection.engine.dispose()
