"""A cheap sign of whether any run has changed."""

from dataclasses import dataclass

from crewline.journal.database import Database
from crewline.journal.sqlite import Sqlite
from crewline.runs.project import Project

# Counted, since PostgreSQL may commit an event after one with a higher number.
_RECENT = """
    SELECT run, count(*), max(seq) FROM events WHERE seq > (SELECT max(seq) FROM events) - 500
    GROUP BY run ORDER BY max(seq) DESC
"""
_WATCHED_RUNS = 10


@dataclass(frozen=True)
class Beat:
    recent_events: tuple[tuple[object, ...], ...] = ()
    live_runs: tuple[str, ...] = ()
    """A driver that is killed records nothing."""


class Pulse:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._file: Sqlite | None = None

    def take(self) -> Beat:
        if not self._project.has_journal:
            return Beat()
        recent = tuple(tuple(row) for row in self._database().execute(_RECENT))
        watched = [run for run, *_ in recent[:_WATCHED_RUNS]]
        return Beat(recent, tuple(run for run in watched if self._project.is_live(run)))

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _database(self) -> Database:
        if self._project.is_shared:
            return self._project.postgres
        self._file = self._file or Sqlite(self._project.repo.records)
        return self._file
