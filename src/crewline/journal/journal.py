"""The journal: every run's events, which are only ever appended, and the blobs that they refer to."""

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
from typing import BinaryIO

from crewline.journal.database import Database, Duplicate, Execute, Lock, Rows
from crewline.journal.sqlite import Sqlite, run_folder
from crewline.journal.transcripts import Upload, download
from crewline.model import secrets
from crewline.model.base import digest
from crewline.model.errors import BadInput, CrewlineError, suggestion
from crewline.model.events import EVENTS, FORMAT_VERSION, Event, steering_name

# The fields with names and ids, which a resume needs unchanged. Secrets are never masked in them.
_EXACT = frozenset(
    {"key", "id", "item", "task", "step", "depends_on", "workflow", "branch", "backend", "role", "name"}
    | {"base", "commit", "work", "tree", "read", "changed", "conflicts", "about", "kind", "state"}
    | {"task_ids", "begun"}
)
_LONGEST_NAME = 600  # PostgreSQL's indexes take 2,700 bytes
_ALL = 2**62  # the two databases have different words for no limit
_APPEND = """
    INSERT INTO events (run, at, type, version, once, data) VALUES (:run, :at, :type, :version, :once, :data)
"""
_IS_APPENDED = "SELECT 1 FROM events WHERE run = :run AND at = :at AND type = :type AND data = :data"
_EVENTS = "SELECT run, seq, at, type, version, data FROM events"
# In ASCII "0" follows "/". So `> 'x/' AND < 'x0'` selects the names that start with "x/", and can use the
# index.
_UNENDED = """
    SELECT id FROM runs
    WHERE NOT EXISTS (SELECT 1 FROM events WHERE run = runs.id AND once = 'end')
    OR EXISTS (
        SELECT 1 FROM events AS reopened
        WHERE run = runs.id AND once > 'reopened/' AND once < 'reopened0' AND NOT EXISTS (
            SELECT 1 FROM events
            WHERE run = reopened.run AND once = 'end/' || substr(reopened.once, length('reopened/') + 1)
        )
    )
"""
# The count reveals an event that PostgreSQL committed after one with a higher number.
_RECENT = """
    SELECT run, count(*), max(seq) FROM events WHERE seq > (SELECT max(seq) FROM events) - 500
    GROUP BY run ORDER BY max(seq) DESC
"""
_UNDECIDED = f"""
    SELECT asked.run, substr(asked.once, length('asked/') + 1) FROM events AS asked
    WHERE asked.run IN ({_UNENDED})
    AND asked.once > 'asked/' AND asked.once < 'asked0' AND NOT EXISTS (
        SELECT 1 FROM events
        WHERE run = asked.run AND once = 'decided/' || substr(asked.once, length('asked/') + 1)
    )
    ORDER BY asked.seq DESC
"""
_TASK_LISTS = f"""
    {_EVENTS} WHERE run IN (SELECT id FROM runs) AND once > :first AND once < :last
    AND type IN ('tasks_listed', 'steered') AND version <= :version
"""
_RUN_OF_BRANCH = """
    SELECT runs.id FROM runs, shared WHERE shared.name = :name AND shared.value = runs.id
    ORDER BY shared.seq DESC LIMIT 1
"""


@dataclass(frozen=True)
class Logged:
    seq: int
    at: float
    event: Event


class Journal:
    def __init__(self, folder: Path, shared_in: Database | None = None) -> None:
        """Open the journal: the shared database if one is given, or else an SQLite file in the folder."""
        secrets.learn(os.environ)
        self._folder = folder
        self._database = shared_in or Sqlite(folder)
        self._execute = self._database.execute
        self._known: Callable[[str], list[Logged]] = lru_cache(maxsize=4)(lambda _: [])
        self._reading = threading.Lock()
        self.is_shared = shared_in is not None

    def close(self) -> None:
        self._database.close()

    def _first(self, query: str, **values: object) -> str | None:
        return next((value for (value,) in self._execute(query, **values)), None)

    def lock(self, run: str, wait_s: float) -> Lock | None:
        """Take the right to drive the run. See `Database.lock`."""
        return self._database.lock(run, wait_s)

    def is_live(self, run: str) -> bool:
        """Whether a process is driving the run."""
        return self._database.is_locked(run)

    def create(self, run: str, key: str | None, *first: Event) -> bool:
        """Add a run with its first events. Returns False if its id or its key is taken."""
        return self._add(run, first, {"id": run, "key": key and _name(key)})

    def append(self, run: str, *new: Event) -> bool:
        """Append all the events or none.

        Returns False if a once-only event among them is already recorded.
        """
        return self._add(run, new)

    def _add(self, run: str, new: Sequence[Event], new_run: dict[str, str | None] | None = None) -> bool:
        rows, tries = [_row(run, event) for event in new], itertools.count()

        def add(execute: Execute) -> None:
            # A try may have been committed just as its connection was lost.
            if next(tries) and execute(_IS_APPENDED, **rows[0]):
                return
            if new_run:
                execute('INSERT INTO runs (id, "key") VALUES (:id, :key)', **new_run)
            for row in rows:
                execute(_APPEND, **row)

        try:
            self._database.transact(add, appends_to=run)
        except Duplicate:
            return False
        return True

    def read(self, run: str, after: int = 0) -> list[Logged]:
        """The run's events after this sequence number. Events never change, so each is parsed only once."""
        with self._reading:
            known = self._known(run)
            known += self._read(run, known[-1].seq if known else 0)
            return known[bisect_right(known, after, key=lambda logged: logged.seq) :]

    def _read(self, run: str, after: int) -> list[Logged]:
        query = f"{_EVENTS} WHERE run = :run AND seq > :after ORDER BY seq"
        return _parsed(self._execute(query, run=run, after=after))

    def first(self, run: str) -> Event | None:
        found = _parsed(self._execute(f"{_EVENTS} WHERE run = :run ORDER BY seq LIMIT 1", run=run))
        return found[0].event if found else None

    def steering(self, run: str, number: int) -> Event | None:
        """The command or claim with this number, for a reader that does not follow the whole run."""
        query = f"{_EVENTS} WHERE run = :run AND once = :once"
        found = _parsed(self._execute(query, run=run, once=steering_name(number)))
        return found[0].event if found else None

    def runs(self, skip: int = 0, most: int = _ALL) -> list[str]:
        """The ids of the runs, newest first."""
        query = "SELECT id FROM runs ORDER BY number DESC LIMIT :most OFFSET :skip"
        return [run for (run,) in self._execute(query, skip=skip, most=most)]

    def undecided(self) -> list[tuple[str, str]]:
        """The run and id of each undecided item, in runs that have not ended. Newest first."""
        return [(run, item) for run, item in self._execute(_UNDECIDED)]

    def unended(self) -> list[str]:
        """The runs that have not ended. Newest first."""
        return [run for (run,) in self._execute(f"{_UNENDED} ORDER BY number DESC")]

    def recent(self) -> list[tuple[str, int, int]]:
        """Each run with recent events: its id, their count, and the last one's number. Newest first."""
        return [(run, count, last) for run, count, last in self._execute(_RECENT)]

    def keyed(self, key: str) -> str | None:
        """The run that was started with this `--key`, if any."""
        return self._first('SELECT id FROM runs WHERE "key" = :key', key=_name(key))

    def note_branch(self, branch: str, run: str) -> None:
        """Remember the run of a branch whose name lacks the run's id. The run need not be recorded yet."""
        self.share(f"branch/{branch}", run)

    def run_of_branch(self, branch: str) -> str | None:
        """The latest run that was noted with this branch."""
        return self._first(_RUN_OF_BRANCH, name=_name(f"branch/{branch}"))

    def task_lists(self) -> list[tuple[str, Event]]:
        """Every run's task lists and steering commands, which are the events that add tasks. Newest first."""
        found: list[tuple[str, Logged]] = []
        for name in ("tasks", "steering"):
            rows = self._execute(_TASK_LISTS, first=f"{name}/", last=f"{name}0", version=FORMAT_VERSION)
            found += zip((run for run, *_ in rows), _parsed(rows), strict=True)
        found.sort(key=lambda each: -each[1].seq)
        return [(run, logged.event) for run, logged in found]

    def find(self, name: str | None) -> str:
        """The run with this id, branch name or id prefix. With no name, the latest run."""
        if name and self._first("SELECT id FROM runs WHERE id = :id", id=_name(name)):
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
                raise BadInput(f'"{name}" fits several runs: {", ".join(several)}. Type more of the id.')

    def put(self, text: str) -> str:
        """Store the text as a blob, and return its id. Known secrets are masked, as they are in events."""
        data = secrets.mask_document(text).encode(errors="replace")
        id_ = hashlib.sha256(data).hexdigest()
        statement = "INSERT INTO blobs (id, data) VALUES (:id, :data) ON CONFLICT DO NOTHING"
        self._execute(statement, id=id_, data=zlib.compress(data, 1))
        return id_

    def get(self, id_: str) -> str:
        [(data,)] = self._execute("SELECT data FROM blobs WHERE id = :id", id=id_)
        return zlib.decompress(data).decode()

    def share(self, name: str, value: str) -> None:
        """Add a value under a name that all runs can read."""
        statement = "INSERT INTO shared (name, at, value) VALUES (:name, :at, :value)"
        self._execute(statement, name=_name(name), at=time.time(), value=value)

    def shared(self, name: str, most: int) -> list[tuple[float, str]]:
        """The times and values under this name, newest first."""
        query = "SELECT at, value FROM shared WHERE name = :name ORDER BY seq DESC LIMIT :most"
        return [(at, value) for at, value in self._execute(query, name=_name(name), most=most)]

    def file(self, run: str, name: str) -> Path:
        """A path in the run's folder on this machine, for data that does not belong in the database."""
        return run_folder(self._folder, run) / name

    def transcript(self, run: str, key: str) -> Path:
        """The file to which this machine writes a call's transcript."""
        return self.file(run, f"{digest(key)}.log")

    def upload(self, run: str, key: str) -> Upload:
        return Upload(self._database, digest(run, key), self.transcript(run, key))

    def open_transcript(self, run: str, key: str) -> BinaryIO | None:
        if self.is_shared:
            return download(self._database, digest(run, key))
        file = self.transcript(run, key)
        return file.open("rb") if file.exists() else None


def _parsed(rows: Rows) -> list[Logged]:
    """Parse rows that `_EVENTS` selected."""
    found = []
    for run, seq, at, type_, version, data in rows:
        if version > FORMAT_VERSION or type_ not in EVENTS:
            raise CrewlineError(f"run {run} was written by a newer crewline. Upgrade crewline to open it.")
        found.append(Logged(seq, at, EVENTS[type_].model_validate(json.loads(data))))
    return found


def _name(text: str) -> str:
    """The text in a form that both databases can index."""
    name = text.encode(errors="backslashreplace").decode()
    return digest(name, length=64) if "\0" in name or len(name) > _LONGEST_NAME else name


def _row(run: str, event: Event) -> dict[str, object]:
    # The json module can store the lone surrogates that odd file names and agents produce.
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
