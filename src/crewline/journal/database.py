"""What the journal needs of a database.

The statements are plain SQL that both SQLite and PostgreSQL run. SQLAlchemy is slow to import, so only
PostgreSQL and migrations use it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
Rows = Sequence[Sequence[Any]]

REVISION = "0003"
"""The latest file in migrations/versions/."""


class Duplicate(Exception):
    """A value that must be unique already exists."""


class Execute(Protocol):
    def __call__(self, statement: str, /, **values: object) -> Rows:
        """Run one statement, in which `:name` stands for a value."""


class Lock(Protocol):
    def release(self) -> None: ...


class Database(ABC):
    @abstractmethod
    def transact(self, work: Callable[[Execute], T], appends_to: str | None = None) -> T:
        """Do the work in one transaction, which may be retried. Any error but `Duplicate` is a `Fault`.

        `appends_to` names the run, if the work adds events to one.
        """

    def execute(self, statement: str, /, **values: object) -> Rows:
        """One statement, as a transaction of its own."""
        return self.transact(lambda execute: execute(statement, **values))

    @abstractmethod
    def lock(self, run: str, wait_s: float) -> Lock | None:
        """Take the right to drive a run, which ends with this process.

        Returns None if it is not free within `wait_s` seconds. A negative time waits without limit.
        """

    @abstractmethod
    def is_locked(self, run: str) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...
