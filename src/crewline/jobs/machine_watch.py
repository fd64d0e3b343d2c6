"""Watches for faults of the machine while jobs run, since a full disk may have room again by a job's end."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from crewline.git.machine import machine_fault
from crewline.git.repository import Repository
from crewline.model.errors import Fault

_POLL_S = 0.1


@dataclass(eq=False)
class JobWatch:
    """What was seen of the machine during one job."""

    repo: Repository
    seen: Fault | None = None

    def fault(self, output: str) -> Fault | None:
        """Any fault since the job began. `output` is what a failed command printed."""
        return self.seen or machine_fault(self.repo, output)


class MachineWatch:
    """Polls for faults while any job runs, with one timer for all of them."""

    _timer: asyncio.TimerHandle

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._jobs: set[JobWatch] = set()

    @contextlib.contextmanager
    def during_job(self) -> Iterator[JobWatch]:
        """Raises any present fault at once, so that no job starts in vain."""
        if fault := machine_fault(self._repo):
            raise fault
        if not self._jobs:
            self._schedule()
        job = JobWatch(self._repo)
        self._jobs.add(job)
        try:
            yield job
        finally:
            self._jobs.remove(job)
            if not self._jobs:
                self._timer.cancel()

    def _schedule(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_POLL_S, self._poll)

    def _poll(self) -> None:
        self._schedule()
        if fault := machine_fault(self._repo):
            for job in self._jobs:
                job.seen = job.seen or fault
