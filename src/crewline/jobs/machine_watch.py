"""Watches for faults of the machine while a job runs, since a full disk may have room again by its end."""

import asyncio
from typing import Self

from crewline.git.machine import machine_fault
from crewline.git.repository import Repository
from crewline.model.errors import Fault

_POLL_S = 0.1


class MachineWatch:
    """A context manager that polls for faults. Entering raises any present fault, before the job starts."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._seen: Fault | None = None

    def __enter__(self) -> Self:
        self._look()
        if self._seen:
            raise self._seen
        return self

    def __exit__(self, *_: object) -> None:
        self._next.cancel()

    def _look(self) -> None:
        self._seen = machine_fault(self._repo)
        if not self._seen:
            self._next = asyncio.get_running_loop().call_later(_POLL_S, self._look)

    def fault(self, output: str) -> Fault | None:
        """Any fault since the job began. `output` is what a failed command printed."""
        return self._seen or machine_fault(self._repo, output)
