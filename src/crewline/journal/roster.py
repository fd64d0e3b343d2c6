"""Tracks which workers are alive. Each has a lease, measured by the database's clock."""

from sqlalchemy import delete, extract, func, select, update
from sqlalchemy.dialects.postgresql import insert

from crewline.journal.postgres import Postgres
from crewline.journal.tables import workers

_NOW = extract("epoch", func.now())


class Roster:
    def __init__(self, database: Postgres) -> None:
        self._do = database.do

    def join(self, worker: str, lease_s: float) -> None:
        joining = insert(workers).values(id=worker, until=_NOW + lease_s).on_conflict_do_nothing()
        self._do(lambda each: each.execute(joining))

    def renew(self, worker: str, lease_s: float) -> bool:
        """Extend the worker's lease. Returns False if the worker has already been removed."""
        renewal = update(workers).where(workers.c.id == worker).values(until=_NOW + lease_s)
        return self._do(lambda each: each.execute(renewal).rowcount > 0)

    def leave(self, worker: str) -> None:
        self._do(lambda each: each.execute(delete(workers).where(workers.c.id == worker)))

    def remove_expired(self) -> None:
        """Remove the workers whose leases have expired."""
        self._do(lambda each: each.execute(delete(workers).where(workers.c.until < _NOW)))

    def listed(self) -> set[str]:
        """All workers in the table, including those whose leases have expired."""
        return self._do(lambda each: set(each.scalars(select(workers.c.id))))

    def alive(self) -> list[str]:
        query = select(workers.c.id).where(workers.c.until >= _NOW).order_by(workers.c.id)
        return self._do(lambda each: list(each.scalars(query)))
