"""Who waits in the merge queue. Each builds on what those ahead of it mean to land."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crewline.model.events import TaskEnded
from crewline.model.proof import Candidate, Proof
from crewline.model.task import Task


@dataclass(eq=False)
class Place:
    key: str
    """That of the step which records how its wait ended."""
    task: Task | None
    offer: Candidate | None = None
    """What it expects to land."""
    ending: TaskEnded | None = None
    """Set if it may land in a batch: it has passed its own proof, and only the merge is left to prove."""
    proof: Proof | None = None
    """Made while it waited."""
    landed: str | None = None
    is_void: bool = False
    """What it was built on won't land."""
    called: asyncio.Event = field(default_factory=asyncio.Event)
    """It is first, or void."""
    first: asyncio.Event = field(default_factory=asyncio.Event)
    measured: asyncio.Event = field(default_factory=asyncio.Event)
    """The gates' outcome on its offer is recorded, or never will be."""


class Line:
    def __init__(self) -> None:
        self.places: list[Place] = []
        self.merging = asyncio.Lock()

    @contextmanager
    def place(self, key: str, task: Task | None) -> Iterator[Place]:
        self.places.append(place := Place(key, task))
        self._call_first()
        try:
            yield place
        finally:
            if place.landed != (place.offer and place.offer.commit):
                self.withdraw(place)
            place.measured.set()
            self.places.remove(place)
            self._call_first()

    def _call_first(self) -> None:
        for place in self.places[:1]:
            place.first.set()
            place.called.set()

    def ahead(self, place: Place) -> list[Place]:
        """Those whose work it builds on."""
        return [each for each in self.places[: self.places.index(place)] if each.offer]

    def withdraw(self, place: Place) -> None:
        place.offer = None
        for behind in self.places[self.places.index(place) + 1 :]:
            behind.offer, behind.is_void = None, True
            behind.called.set()
