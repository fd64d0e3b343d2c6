"""The journal that machines share: one schema of a PostgreSQL database for each repository."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable
from functools import partial

import psycopg
from sqlalchemy import Connection, create_engine, event, inspect, make_url, select, text, update
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, InterfaceError, OperationalError

from crewline.journal.database import REVISION, Database, Duplicate, Execute, Lock, Rows, T
from crewline.journal.tables import metadata, runs
from crewline.model.base import digest
from crewline.model.errors import BadInput, Fault
from crewline.model.secrets import learn, mask
from crewline.model.text import headline

PATIENCE_S = 120
"""How long to wait for a database that is unreachable, as during a restart."""
FROZEN_S = 10
"""After this long, the server ends a transaction whose process has stopped, and frees its locks."""
_SILENT_DRIVER_S = 30
_CONNECTION = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
_IS_LOCKED = text(
    "SELECT count(*) FROM pg_locks JOIN pg_database ON oid = database AND datname = current_database()"
    " WHERE locktype = 'advisory' AND granted AND objsubid = 1"
    " AND (classid::bigint << 32 | objid::bigint) = :number"
)


class TakenOver(Fault):
    def __init__(self, run: str) -> None:
        super().__init__(f"another process took run {run} over while this one was disconnected.")


class Postgres(Database):
    def __init__(self, url: str, schema: str) -> None:
        learn({"CREWLINE_DATABASE_URL": url})
        try:
            address = make_url(url).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            raise BadInput(
                "the database's address can't be read. Write it as postgresql://USER@HOST/NAME."
            ) from None
        self.schema = schema
        self.url = address.update_query_dict(
            {name: str(value) for name, value in _CONNECTION.items() if name not in address.query}
        )
        self.name = address.set(drivername="postgresql", query={}).render_as_string(hide_password=True)
        self.engine = create_engine(self.url, max_overflow=-1)
        event.listen(self.engine, "connect", self._configure, insert=True)
        self.tokens: dict[str, str] = {}
        """This process's token for each run that it has locked.

        The run's row has the latest driver's token.
        """
        self._deadline: float | None = 0  # a database that was never reached is not waited for
        if self.do(_revision) != REVISION:
            self.do(self._prepare)

    def _configure(self, connection: psycopg.Connection, _: object) -> None:
        connection.execute(f"SET search_path = {self.schema}")
        connection.execute(f"SET idle_in_transaction_session_timeout = '{FROZEN_S}s'")
        connection.commit()

    def _prepare(self, connection: Connection) -> None:
        self.exclude(connection, "tables")
        connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {self.schema}")
        if _revision(connection):
            from crewline.journal.migrating import migrate  # Alembic is slow to import

            migrate(connection, self.name)
            return
        metadata.create_all(connection)
        _execute(connection, "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
        _execute(connection, "INSERT INTO alembic_version VALUES (:revision)", revision=REVISION)

    def number(self, name: str) -> int:
        """The number of the advisory lock with this name."""
        return int(digest(self.schema, name, length=15), 16)

    def exclude(self, connection: Connection, name: str) -> None:
        """Lock this name until the transaction ends, waiting for any other transaction that has it."""
        connection.execute(text("SELECT pg_advisory_xact_lock(:number)"), {"number": self.number(name)})

    def transact(self, work: Callable[[Execute], T], appends_to: str | None = None) -> T:
        def guarded(connection: Connection) -> T:
            if appends_to is not None:
                self.guard(connection, appends_to)
            return work(partial(_execute, connection))

        try:
            return self.do(guarded)
        except IntegrityError as error:
            raise Duplicate from error

    def do(self, work: Callable[[Connection], T]) -> T:
        """Do the work in one transaction, which may be retried.

        Any error but `IntegrityError` is a `Fault`.
        """

        def whole() -> T:
            with self.engine.begin() as connection:
                return work(connection)

        return self.patiently(whole)

    def patiently(self, work: Callable[[], T]) -> T:
        """Do the work, and retry for up to `PATIENCE_S` seconds while the database is unreachable."""
        while True:
            try:
                result = work()
            except IntegrityError:
                raise
            except DBAPIError as error:
                if self._deadline is None:
                    self._deadline = time.monotonic() + PATIENCE_S
                is_away = error.connection_invalidated or isinstance(error, OperationalError | InterfaceError)
                if not is_away or time.monotonic() > (self._deadline or 0):
                    cause = mask(headline(str(error.orig), 300))
                    raise Fault(f"the journal at {self.name} can't be used: {cause}") from error
                time.sleep(0.2)
            else:
                self._deadline = None
                return result

    def lock(self, run: str, wait_s: float) -> Lock | None:
        lock, deadline = _DriverLock(self, run), time.monotonic() + wait_s
        while not self.patiently(lock.take):
            if wait_s >= 0 and time.monotonic() > deadline:
                return None
            time.sleep(0.1)
        return lock

    def is_locked(self, run: str) -> bool:
        return bool(self.do(lambda each: each.scalar(_IS_LOCKED, {"number": self.number(f"run {run}")})))

    def guard(self, connection: Connection, run: str) -> None:
        """Raise `TakenOver` if another process now drives the run.

        Locking the run's row also makes its events commit in the order of their numbers, so no reader skips
        one.
        """
        holder = connection.scalar(select(runs.c.driver).where(runs.c.id == run).with_for_update())
        if self.tokens.get(run, holder) != holder:
            raise TakenOver(run)

    def close(self) -> None:
        self.engine.dispose()


def _execute(connection: Connection, statement: str, /, **values: object) -> Rows:
    result = connection.execute(text(statement), values)
    return result.all() if result.returns_rows else []


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


class _DriverLock:
    """The right to drive a run, as an advisory lock of one database session.

    A restart of the server drops that lock, and a second driver may then take it. The token in the run's row
    keeps the first driver from writing after that.
    """

    def __init__(self, database: Postgres, run: str) -> None:
        self._database, self._run, self._token = database, run, secrets.token_hex(8)
        self._session: Connection | None = None
        self._released = threading.Event()
        self._keeper = threading.Thread(target=self._keep, daemon=True)

    def take(self) -> bool:
        if not self._connect():
            return False
        mine = update(runs).where(runs.c.id == self._run).values(driver=self._token)
        self._database.do(lambda connection: connection.execute(mine))
        self._database.tokens[self._run] = self._token
        self._keeper.start()
        return True

    def _connect(self) -> bool:
        self._session = session = self._database.engine.connect()
        session.execution_options(isolation_level="AUTOCOMMIT").detach()
        session.exec_driver_sql(f"SET idle_session_timeout = '{_SILENT_DRIVER_S}s'")
        number = self._database.number(f"run {self._run}")
        if not session.scalar(text("SELECT pg_try_advisory_lock(:number)"), {"number": number}):
            self._disconnect()
        return self._session is not None

    def _disconnect(self) -> None:
        if self._session:
            with contextlib.suppress(DBAPIError):
                self._session.close()
        self._session = None

    def _keep(self) -> None:
        """Keep the session alive and reconnect it, until the lock is released or taken over."""
        holder = select(runs.c.driver).where(runs.c.id == self._run)
        while not self._released.wait(0.5):
            try:
                if self._session is None:
                    self._connect()
                if self._session and self._session.scalar(holder) != self._token:
                    break
            except DBAPIError:
                self._disconnect()
        self._disconnect()

    def release(self) -> None:
        self._released.set()
        self._keeper.join()
        del self._database.tokens[self._run]
