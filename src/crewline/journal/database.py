"""What the journal needs of a database, and the upkeep of its tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

from sqlalchemy import Connection, inspect, text

from crewline.journal.tables import REVISION, metadata
from crewline.model.errors import CrewlineError

T = TypeVar("T")


class Lock(Protocol):
    def release(self) -> None: ...


class Database(ABC):
    @abstractmethod
    def do(self, work: Callable[[Connection], T]) -> T:
        """In one transaction, which may be tried again. Any error but `IntegrityError` is a `Fault`."""

    @abstractmethod
    def lock(self, run: str, wait_s: float) -> Lock | None:
        """The right to drive a run, which ends with its holder. A negative time waits for good."""

    @abstractmethod
    def is_locked(self, run: str) -> bool: ...

    @abstractmethod
    def guard(self, connection: Connection, run: str) -> None:
        """Comes before each append to a run."""

    @abstractmethod
    def close(self) -> None: ...


def revision(connection: Connection) -> str | None:
    """Asked by hand, since importing Alembic would double the time of `status`."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def bring_up_to_date(connection: Connection, name: str) -> None:
    """The caller keeps other processes out."""
    if revision(connection):
        migrate(connection, name)
        return
    metadata.create_all(connection)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)")
    connection.execute(text("INSERT INTO alembic_version VALUES (:revision)"), {"revision": REVISION})


def migrate(connection: Connection, name: str) -> None:
    from alembic import command, config, util

    settings = config.Config(attributes={"connection": connection})
    folder = Path(__file__).with_name("migrations")
    settings.set_main_option("script_location", str(folder).replace("%", "%%"))
    try:
        command.upgrade(settings, "head")
    except util.CommandError:
        raise CrewlineError(f"{name} was written by a newer crewline. Upgrade to open it.") from None
