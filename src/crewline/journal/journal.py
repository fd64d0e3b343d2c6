"""The only truth about every run: append-only events, and the blobs that they name."""

import hashlib
import itertools
import json
import os
import threading
import time
import zlib
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from sqlalchemy import Connection, Executable, Row, bindparam, exists, func, insert, literal, select
from sqlalchemy import text as sql
from sqlalchemy.exc import IntegrityError

from crewline.journal.database import Database, Lock
from crewline.journal.sqlite import Sqlite
from crewline.journal.tables import blobs, events, runs, shared
from crewline.journal.transcripts import Upload, download
from crewline.model import secrets
from crewline.model.base import digest
from crewline.model.errors import BadInput, CrewlineError, suggestion
from crewline.model.events import EVENTS, FORMAT_VERSION, Event, steering_name

# Names and ids, by which a resumed run finds its way. They are never masked.
_EXACT = frozenset(
    {"key", "id", "item", "task", "step", "depends_on", "workflow", "branch", "backend", "role", "name"}
    | {"base", "commit", "work", "tree", "read", "changed", "conflicts", "about", "kind", "state"}
    | {"task_ids", "begun"}
)
_LONGEST_NAME = 600  # PostgreSQL's indexes take 2,700 bytes
# Built once, since that costs more than running them.
_APPEND = insert(events).inline()
_PUT = sql("INSERT INTO blobs (id, data) VALUES (:id, :data) ON CONFLICT DO NOTHING")
_READ = (
    select(events)
    .where(events.c.run == bindparam("run"), events.c.seq > bindparam("after"))
    .order_by(events.c.seq)
)
_NAMED = select(events).where(events.c.run == bindparam("run"), events.c.once == bindparam("once"))
_GET = select(blobs.c.data).where(blobs.c.id == bindparam("id"))


@dataclass(frozen=True)
class Logged:
    seq: int
    at: float
    event: Event


class Journal:
    def __init__(self, folder: Path, shared_in: Database | None = None) -> None:
        """By default it is an SQLite file in the folder."""
        secrets.learn(os.environ)
        self._folder = folder
        self._database = shared_in or Sqlite(folder)
        self._known: Callable[[str], list[Logged]] = lru_cache(maxsize=4)(lambda _: [])
        self._reading = threading.Lock()
        self.is_shared = shared_in is not None

    def close(self) -> None:
        self._database.close()

    def _rows(self, query: Executable, **values: object) -> Sequence[Row[Any]]:
        return self._database.do(lambda connection: connection.execute(query, values).all())

    def lock(self, run: str, wait_s: float) -> Lock | None:
        """The right to drive it. A negative time waits for good."""
        return self._database.lock(run, wait_s)

    def is_live(self, run: str) -> bool:
        return self._database.is_locked(run)

    def create(self, run: str, key: str | None, *first: Event) -> bool:
        """False if the id or the key is taken."""
        return self._add(run, first, {"id": run, "key": key and _name(key)})

    def append(self, run: str, *new: Event) -> bool:
        """All or none. False if one may happen only once, and has."""
        return self._add(run, new)

    def _add(self, run: str, new: Sequence[Event], new_run: dict[str, str | None] | None = None) -> bool:
        rows, tries = [_row(run, event) for event in new], itertools.count()

        def add(connection: Connection) -> None:
            self._database.guard(connection, run)
            # A try may have been committed just as its connection was lost.
            if next(tries) and connection.execute(select(events.c.seq).filter_by(**rows[0])).first():
                return
            if new_run:
                connection.execute(insert(runs), new_run)
            connection.execute(_APPEND, rows)

        try:
            self._database.do(add)
        except IntegrityError:
            return False
        return True

    def read(self, run: str, after: int = 0) -> list[Logged]:
        """Events never change, so each is parsed once, however many views follow the run."""
        with self._reading:
            known = self._known(run)
            known += self._read(run, known[-1].seq if known else 0)
            return known[bisect_right(known, after, key=lambda logged: logged.seq) :]

    def _read(self, run: str, after: int) -> list[Logged]:
        return self._parsed(run, self._rows(_READ, run=run, after=after))

    def steering(self, run: str, number: int) -> Event | None:
        """The command or claim with this number, for those who follow nothing else of the run."""
        found = self._parsed(run, self._rows(_NAMED, run=run, once=steering_name(number)))
        return found[0].event if found else None

    def _parsed(self, run: str, rows: Sequence[Row[Any]]) -> list[Logged]:
        if any(row.version > FORMAT_VERSION or row.type not in EVENTS for row in rows):
            raise CrewlineError(f"run {run} was written by a newer crewline. Upgrade to open it.")
        return [
            Logged(row.seq, row.at, EVENTS[row.type].model_validate(json.loads(row.data))) for row in rows
        ]

    def runs(self, skip: int = 0, most: int | None = None) -> list[str]:
        """Newest first."""
        query = select(runs.c.id).order_by(runs.c.number.desc()).offset(skip).limit(most)
        return [row.id for row in self._rows(query)]

    def undecided(self, skip: int, most: int) -> list[tuple[str, str]]:
        """Each run and item that was asked and not decided, in runs that have not ended. Newest first."""
        asked, other, reopened = events.alias(), events.alias(), events.alias()
        item = func.substr(asked.c.once, len("asked/") + 1)
        is_over = exists().where(other.c.run == runs.c.id, other.c.once == "end")
        its_end = literal("end/").concat(func.substr(reopened.c.once, len("reopened/") + 1))
        is_reopened = exists().where(
            reopened.c.run == runs.c.id,
            reopened.c.once > "reopened/",
            reopened.c.once < "reopened0",
            ~exists().where(other.c.run == reopened.c.run, other.c.once == its_end),
        )
        is_decided = exists().where(
            other.c.run == asked.c.run, other.c.once == literal("decided/").concat(item)
        )
        open_runs = select(runs.c.id).where(~is_over | is_reopened)
        query = (
            select(asked.c.run, item.label("item"))
            .where(asked.c.run.in_(open_runs), asked.c.once > "asked/", asked.c.once < "asked0", ~is_decided)
            .order_by(asked.c.seq.desc())
        )
        return [(row.run, row.item) for row in self._rows(query.offset(skip).limit(most))]

    def keyed(self, key: str) -> str | None:
        return next((row.id for row in self._rows(select(runs.c.id).where(runs.c.key == _name(key)))), None)

    def note_branch(self, branch: str, run: str) -> None:
        """For a branch whose name does not hold the run's id. The run need not be recorded yet."""
        self.share(f"branch/{branch}", run)

    def run_of_branch(self, branch: str) -> str | None:
        """The latest run that was noted with this branch."""
        noted = (shared.c.name == _name(f"branch/{branch}"), shared.c.value == runs.c.id)
        query = select(runs.c.id).where(*noted).order_by(shared.c.seq.desc()).limit(1)
        return next((row.id for row in self._rows(query)), None)

    def task_lists(self) -> list[tuple[str, Event]]:
        """The events of all runs that may give one tasks: lists, and people's commands. Newest first."""
        found: list[Row[Any]] = []
        for name in ("tasks", "steering"):
            named = (events.c.once > f"{name}/", events.c.once < f"{name}0")
            known = (events.c.type.in_(("tasks_listed", "steered")), events.c.version <= FORMAT_VERSION)
            found += self._rows(select(events).where(events.c.run.in_(select(runs.c.id)), *named, *known))
        found.sort(key=lambda row: -row.seq)
        return [(row.run, self._parsed(row.run, [row])[0].event) for row in found]

    def find(self, name: str | None) -> str:
        """The run with this id, branch or start of an id; with no name, the latest."""
        if name and self._rows(select(runs.c.id).where(runs.c.id == _name(name))):
            return name
        known = self.runs()
        if name is None:
            return known[0]
        if of_branch := self.run_of_branch(name):
            return of_branch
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
        row = {"id": id_, "data": zlib.compress(data, 1)}
        self._database.do(lambda connection: connection.execute(_PUT, row))
        return id_

    def get(self, id_: str) -> str:
        [row] = self._rows(_GET, id=id_)
        return zlib.decompress(row.data).decode()

    def share(self, name: str, value: str) -> None:
        """For all runs to read."""
        row = {"name": _name(name), "at": time.time(), "value": value}
        self._database.do(lambda connection: connection.execute(insert(shared), row))

    def shared(self, name: str, most: int) -> list[tuple[float, str]]:
        """The times and values under this name, newest first."""
        query = select(shared).where(shared.c.name == _name(name)).order_by(shared.c.seq.desc()).limit(most)
        return [(row.at, row.value) for row in self._rows(query)]

    def file(self, run: str, name: str) -> Path:
        """A place on this machine, for what can't be a row."""
        (folder := self._folder / "runs" / run).mkdir(parents=True, exist_ok=True)
        return folder / name

    def transcript(self, run: str, key: str) -> Path:
        """Where the machine that makes the call writes it."""
        return self.file(run, f"{digest(key)}.log")

    def upload(self, run: str, key: str) -> Upload:
        return Upload(self._database, digest(run, key), self.transcript(run, key))

    def open_transcript(self, run: str, key: str) -> BinaryIO | None:
        if self.is_shared:
            return download(self._database, digest(run, key))
        file = self.transcript(run, key)
        return file.open("rb") if file.exists() else None


def _name(text: str) -> str:
    """In a form that either database can index."""
    name = text.encode(errors="backslashreplace").decode()
    return digest(name, length=64) if "\0" in name or len(name) > _LONGEST_NAME else name


def _row(run: str, event: Event) -> dict[str, object]:
    # Through json, which can store the lone surrogates that odd file names and agents produce.
    data = json.dumps(event.model_dump(), default=str)
    if secrets.mask(data) != data:
        data = json.dumps(secrets.mask_values(json.loads(data), _EXACT))
    return {
        "run": run,
        "at": time.time(),
        "type": event.type,
        "version": FORMAT_VERSION,
        "once": event.once and _name(event.once),
        "data": data,
    }
