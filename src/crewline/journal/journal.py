"""The only truth about every run: append-only events, and the blobs that they name."""

import hashlib
import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, exists, func, insert, literal, select
from sqlalchemy.exc import DBAPIError, IntegrityError

from crewline.journal.database import connect
from crewline.journal.tables import blobs, events, runs, shared
from crewline.model import secrets
from crewline.model.base import digest
from crewline.model.errors import BadInput, CrewlineError, Fault, suggestion
from crewline.model.events import EVENTS, FORMAT_VERSION, Event

# Names and ids, by which a resumed run finds its way. They are never masked.
_EXACT = frozenset(
    {"key", "id", "item", "task", "step", "depends_on", "workflow", "branch", "backend", "role", "name"}
    | {"base", "commit", "work", "tree", "read", "changed", "conflicts", "about", "kind", "state"}
)


@dataclass(frozen=True)
class Logged:
    seq: int
    at: float
    event: Event


class Journal:
    def __init__(self, folder: Path) -> None:
        secrets.learn(os.environ)
        self._folder = folder
        self._file = folder / "journal.sqlite"
        with self._faults():
            self._engine = connect(self._file)

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise Fault(f"the journal {self._file} can't be used: {error.orig}") from error

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._faults(), self._engine.begin() as connection:
            yield connection

    def create(self, run: str, key: str | None, *first: Event) -> bool:
        """False if the id or the key is taken."""
        try:
            with self._transaction() as connection:
                connection.execute(insert(runs), {"id": run, "key": key})
                connection.execute(insert(events), [_row(run, event) for event in first])
        except IntegrityError:
            return False
        return True

    def append(self, run: str, *new: Event) -> bool:
        """All or none. False if one may happen only once, and has."""
        try:
            with self._transaction() as connection:
                connection.execute(insert(events), [_row(run, event) for event in new])
        except IntegrityError:
            return False
        return True

    def read(self, run: str, after: int = 0) -> list[Logged]:
        query = select(events).where(events.c.run == run, events.c.seq > after).order_by(events.c.seq)
        with self._transaction() as connection:
            rows = connection.execute(query).all()
        if any(row.version > FORMAT_VERSION or row.type not in EVENTS for row in rows):
            raise CrewlineError(f"run {run} was written by a newer crewline. Upgrade to open it.")
        return [
            Logged(row.seq, row.at, EVENTS[row.type].model_validate(json.loads(row.data))) for row in rows
        ]

    def runs(self, skip: int = 0, most: int | None = None) -> list[str]:
        """Newest first."""
        query = select(runs.c.id).order_by(runs.c.number.desc()).offset(skip).limit(most)
        with self._transaction() as connection:
            return list(connection.scalars(query))

    def undecided(self, skip: int, most: int) -> list[tuple[str, str]]:
        """Each run and item that was asked and not decided, in runs that have not ended. Newest first."""
        asked, other = events.alias(), events.alias()
        item = func.substr(asked.c.once, len("asked/") + 1)
        is_over = exists().where(other.c.run == runs.c.id, other.c.once == "end")
        is_decided = exists().where(
            other.c.run == asked.c.run, other.c.once == literal("decided/").concat(item)
        )
        open_runs = select(runs.c.id).where(~is_over)
        query = (
            select(asked.c.run, item)
            .where(asked.c.run.in_(open_runs), asked.c.once.between("asked/", "asked0"), ~is_decided)
            .order_by(asked.c.seq.desc())
        )
        with self._transaction() as connection:
            return [(run, id_) for run, id_ in connection.execute(query.offset(skip).limit(most))]

    def keyed(self, key: str) -> str | None:
        with self._transaction() as connection:
            return connection.scalars(select(runs.c.id).where(runs.c.key == key)).first()

    def find(self, name: str | None) -> str:
        """The run with this id, branch or start of an id; with no name, the latest."""
        with self._transaction() as connection:
            if exact := connection.scalars(select(runs.c.id).where(runs.c.id == name)).first():
                return str(exact)
        known = self.runs()
        if name is None:
            return known[0]
        name = name.removeprefix("crewline/")
        match [run for run in known if run.startswith(name)]:
            case [run]:
                return run
            case []:
                raise BadInput(f'there is no run "{name}".{suggestion(name, known)} See `crewline runs`.')
            case several:
                raise BadInput(f'"{name}" fits several runs: {", ".join(several)}.')

    def put(self, text: str) -> str:
        """Known secrets are masked, here as in events."""
        data = secrets.mask_document(text).encode(errors="replace")
        id_ = hashlib.sha256(data).hexdigest()
        try:
            with self._transaction() as connection:
                connection.execute(insert(blobs), {"id": id_, "data": zlib.compress(data, 1)})
        except IntegrityError:
            pass
        return id_

    def get(self, id_: str) -> str:
        with self._transaction() as connection:
            return zlib.decompress(
                connection.scalars(select(blobs.c.data).where(blobs.c.id == id_)).one()
            ).decode()

    def share(self, name: str, value: str) -> None:
        """For all runs to read."""
        with self._transaction() as connection:
            connection.execute(insert(shared), {"name": name, "at": time.time(), "value": value})

    def shared(self, name: str, most: int) -> list[tuple[float, str]]:
        """The times and values under this name, newest first."""
        query = select(shared).where(shared.c.name == name).order_by(shared.c.seq.desc()).limit(most)
        with self._transaction() as connection:
            return [(row.at, row.value) for row in connection.execute(query)]

    def file(self, run: str, name: str) -> Path:
        """A place for what is streamed or locked, and so can't be a row."""
        return self._folder / "runs" / run / name

    def transcript(self, run: str, key: str) -> Path:
        return self.file(run, f"{digest(key)}.log")


def _row(run: str, event: Event) -> dict[str, object]:
    # Through json, which can store the lone surrogates that odd file names and agents produce.
    data = json.dumps(event.model_dump(), default=str)
    if secrets.mask(data) != data:
        data = json.dumps(secrets.mask_values(json.loads(data), _EXACT))
    once = event.once and event.once.encode(errors="backslashreplace").decode()
    return {
        "run": run,
        "at": time.time(),
        "type": event.type,
        "version": FORMAT_VERSION,
        "once": once,
        "data": data,
    }
