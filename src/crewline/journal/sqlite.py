"""The journal of one machine: an SQLite file, and a file lock for each run."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from crewline.journal.database import REVISION, Database, Duplicate, Execute, Lock, Rows, T
from crewline.model.errors import Fault, Moved
from crewline.process.disks import full_disk

_BUSY_S = 30
# A copy of tables.py, since importing SQLAlchemy takes longer than most commands do. A test keeps the two
# equal.
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE runs (
    number INTEGER NOT NULL PRIMARY KEY, id TEXT NOT NULL, "key" TEXT, driver TEXT,
    CONSTRAINT runs_id UNIQUE (id), CONSTRAINT runs_key UNIQUE ("key")
);
CREATE TABLE events (
    seq INTEGER NOT NULL PRIMARY KEY, run TEXT NOT NULL, at FLOAT NOT NULL, type TEXT NOT NULL,
    version INTEGER NOT NULL, once TEXT, data TEXT NOT NULL,
    CONSTRAINT events_once UNIQUE (run, once)
);
CREATE INDEX events_of_run ON events (run, seq);
CREATE TABLE blobs (id TEXT NOT NULL PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE shared (
    seq INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL, at FLOAT NOT NULL, value TEXT NOT NULL
);
CREATE INDEX shared_by_name ON shared (name, seq);
CREATE TABLE workers (id TEXT NOT NULL PRIMARY KEY, until FLOAT NOT NULL);
CREATE TABLE transcripts (
    name TEXT NOT NULL, start INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (name, start)
);
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY);
INSERT INTO alembic_version VALUES ('{REVISION}');
COMMIT;
"""


def run_folder(records: Path, run: str) -> Path:
    """The run's folder, created if need be.

    Nothing above `records` is created, since that would recreate the old path of a repository that was moved.
    """
    try:
        for folder in (records, records / "runs", records / "runs" / run):
            folder.mkdir(exist_ok=True)
    except FileNotFoundError:
        raise Moved(records.parent.parent if records.parent.name == ".git" else records.parent) from None
    return folder


class Sqlite(Database):
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._file = folder, folder / "journal.sqlite"
        self._mutex = threading.Lock()
        with self._faults():
            self._connection = sqlite3.connect(self._file, timeout=_BUSY_S, check_same_thread=False)
            # With WAL this survives any kill. A power cut may lose the last events, but never the file.
            self._execute("PRAGMA synchronous=NORMAL")
            if self._revision() != REVISION:
                self._prepare()

    def _revision(self) -> str | None:
        if not self._execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'"):
            return None
        return next((found for (found,) in self._execute("SELECT version_num FROM alembic_version")), None)

    def _prepare(self) -> None:
        from filelock import FileLock

        with FileLock(self._file.with_suffix(".lock")):
            self._execute("PRAGMA journal_mode=WAL")
            revision = self._revision()  # another process may have been first
            if revision is None:
                with self._connection:
                    self._connection.executescript(_TABLES)
            elif revision != REVISION:
                from crewline.journal.migrating import migrate_file

                migrate_file(self._file, _BUSY_S)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError as error:
            raise Duplicate from error
        except sqlite3.Error as error:
            problem = f"the journal {self._file} can't be used: {error}"
            disk = full_disk([self._folder], str(error))
            raise Fault(f"{disk}\nThe error was: {problem}" if disk else problem) from error

    def _execute(self, statement: str, /, **values: object) -> Rows:
        return self._connection.execute(statement, values).fetchall()

    def transact(self, work: Callable[[Execute], T], appends_to: str | None = None) -> T:
        """An append needs no guard: SQLite has one writer at a time, and a file lock is never lost."""
        with self._mutex, self._faults(), self._connection:
            return work(self._execute)

    def lock(self, run: str, wait_s: float) -> Lock | None:
        from crewline.process.locks import try_lock

        return try_lock(run_folder(self._folder, run) / "driver.lock", wait_s)

    def is_locked(self, run: str) -> bool:
        if not self._folder.is_dir():  # the repository was moved, which stops any driver
            return False
        if lock := self.lock(run, 0.06):  # long enough to outlast another reader's probe
            lock.release()
        return lock is None

    def close(self) -> None:
        with self._mutex:
            self._connection.close()
