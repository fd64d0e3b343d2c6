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
    """A task's place in the merge queue."""

    key: str
    """The key of the checkpoint that records how the entry's wait ended."""
    task: Task | None
    offer: Candidate | None = None
    """The candidate that the entry expects to land. Entries behind it build on this."""
    batch_ending: TaskEnded | None = None
    """The event to record if the task lands in a batch. None if it must be proven alone."""
    seen: dict[str, Seen] = field(default_factory=dict)
    """The commands that the task has seen, which a batch needs to claim its landing."""
    proof: Proof | None = None
    """The proof that was made while the entry waited."""
    landed: str | None = None
    is_void: bool = False
    """An entry ahead will not land as planned, so this entry must be merged again."""
    is_first: asyncio.Event = field(default_factory=asyncio.Event)
    is_first_or_void: asyncio.Event = field(default_factory=asyncio.Event)
    gates_known: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once the gates' outcome on the offer is recorded, or never will be."""


@dataclass
class MergeQueue:
    head: str = ""
    """The tip of the run's branch, as last seen."""
    entries: list[Entry] = field(default_factory=list)
    merging: asyncio.Lock = field(default_factory=asyncio.Lock)

    @contextmanager
    def entry(self, key: str, task: Task | None) -> Iterator[Entry]:
        """Join the queue for the duration of the block."""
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
        """Take back the entry's offer. All the entries behind it must then merge again."""
        entry.offer = None
        for behind in self.entries[self.entries.index(entry) + 1 :]:
            behind.offer, behind.is_void = None, True
            behind.is_first_or_void.set()
