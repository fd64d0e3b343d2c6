"""What the journal needs of a database. Its statements are plain SQL that SQLite and PostgreSQL both run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
Rows = Sequence[Sequence[Any]]

REVISION = "0003"
"""The latest file in migrations/versions/."""


class Duplicate(Exception):
    """A value that must be unique is taken."""


class Execute(Protocol):
    def __call__(self, statement: str, /, **values: object) -> Rows:
        """Run one statement, in which `:name` stands for a value."""


class Lock(Protocol):
    def release(self) -> None: ...


class Database(ABC):
    @abstractmethod
    def transact(self, work: Callable[[Execute], T], appends_to: str | None = None) -> T:
        """In one transaction, which may be tried again. Any error but `Duplicate` is a `Fault`.

        `appends_to` names the run, if the work adds events to one.
        """

    def execute(self, statement: str, /, **values: object) -> Rows:
        """One statement, as a transaction of its own."""
        return self.transact(lambda execute: execute(statement, **values))

    @abstractmethod
    def lock(self, run: str, wait_s: float) -> Lock | None:
        """The right to drive a run, which ends with its holder. A negative time waits for good."""

    @abstractmethod
    def is_locked(self, run: str) -> bool: ...

    @abstractmethod
    def close(self) -> None: ...
