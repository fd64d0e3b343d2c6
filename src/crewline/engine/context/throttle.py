"""What keeps the jobs of a run from starting: faults, pauses and limits."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crewline.model.events import Asked


@dataclass
class Throttle:
    """What keeps jobs from starting. None of it outlives the process, since a resume should try at once."""

    is_halted: bool = False
    fault: Asked | None = None
    """The fault that halted the run. None if the halt lasts only until the next interpretation."""
    paused_until: dict[str, datetime] = field(default_factory=dict)
    """By backend."""
    slots: dict[str, asyncio.Semaphore] = field(default_factory=dict)
    """By backend."""
    baseline: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Locked while a baseline is computed, so that tasks that start together share one."""

    def pause_s(self, backend: str) -> float:
        now = datetime.now(UTC)
        return (self.paused_until.get(backend, now) - now).total_seconds()
