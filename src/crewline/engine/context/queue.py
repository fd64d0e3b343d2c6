"""The merge queue's order. Each entry builds on what the entries ahead of it mean to land."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from crewline.model.events import TaskEnded
from crewline.model.proof import Candidate, Proof
from crewline.model.steering import Seen
from crewline.model.task import Task


@dataclass(eq=False)
class Entry:
    key: str
    """That of the checkpoint which records how its wait ended."""
    task: Task | None
    offer: Candidate | None = None
    """What it expects to land."""
    batch_ending: TaskEnded | None = None
    """What to record if it lands in a batch. None if it must be proven alone."""
    seen: dict[str, Seen] = field(default_factory=dict)
    """For a batch's claim."""
    proof: Proof | None = None
    """Made while it waited."""
    landed: str | None = None
    is_void: bool = False
    """What it was built on won't land."""
    is_first: asyncio.Event = field(default_factory=asyncio.Event)
    is_first_or_void: asyncio.Event = field(default_factory=asyncio.Event)
    gates_known: asyncio.Event = field(default_factory=asyncio.Event)
    """The gates' outcome on its offer is recorded, or never will be."""


@dataclass
class MergeQueue:
    head: str = ""
    """The tip of the run's branch, as last seen."""
    entries: list[Entry] = field(default_factory=list)
    merging: asyncio.Lock = field(default_factory=asyncio.Lock)

    @contextmanager
    def entry(self, key: str, task: Task | None) -> Iterator[Entry]:
        entry = Entry(key, task)
        self.entries.append(entry)
        self._wake_first()
        try:
            yield entry
        finally:
            if entry.landed != (entry.offer and entry.offer.commit):
                self.withdraw(entry)
            entry.gates_known.set()
            self.entries.remove(entry)
            self._wake_first()

    def _wake_first(self) -> None:
        for entry in self.entries[:1]:
            entry.is_first.set()
            entry.is_first_or_void.set()

    def ahead(self, entry: Entry) -> list[Entry]:
        """The entries whose work this one builds on."""
        return [each for each in self.entries[: self.entries.index(entry)] if each.offer]

    def withdraw(self, entry: Entry) -> None:
        """Its offer won't land, so all the entries behind it must merge again."""
        entry.offer = None
        for behind in self.entries[self.entries.index(entry) + 1 :]:
            behind.offer, behind.is_void = None, True
            behind.is_first_or_void.set()
