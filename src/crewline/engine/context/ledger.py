"""Writes to one run's part of the journal, and keeps the run's state up to date."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from crewline.journal.state import RunView
from crewline.model.base import Record
from crewline.model.events import Event, StepFinished, Warned
from crewline.process.threads import blocking

R = TypeVar("R", bound=Record)


class Commit(Record):
    """A checkpoint that holds only a commit."""

    commit: str


@dataclass
class Ledger:
    state: RunView
    publish: Callable[..., None] | None = None
    """Sends commits to other machines, so that a driver there finds all that the journal names."""
    decisions_taken: int = 0

    def record(self, event: Event) -> None:
        """An event that can happen only once may be recorded again and again, as a resume does."""
        if event.once in self.state.happened:
            return
        if self.state.journal.append(self.state.id, event) and event.once:
            self.state.absorb(event, time.time())
        else:
            self.state.refresh()

    def record_together(self, events: Sequence[Event]) -> None:
        self.state.journal.append(self.state.id, *events)
        self.state.refresh()

    def warn(self, text: str) -> None:
        self.record(Warned(text=text))

    def has(self, key: str) -> bool:
        return key in self.state.checkpoints

    def result(self, key: str, kind: type[R]) -> R | None:
        return kind.model_validate(self.state.checkpoints[key]) if self.has(key) else None

    async def checkpoint(
        self, key: str, kind: type[R], compute: Callable[[], R | Awaitable[R]], task: str | None = None
    ) -> R:
        """The recorded result; or else `compute`'s, which is then recorded. All recovery rests on this."""
        if recorded := self.result(key, kind):
            return recorded
        started = compute()
        result: R = await started if isinstance(started, Awaitable) else started
        commits = [commit for name in ("commit", "work") if (commit := getattr(result, name, None))]
        if self.publish and commits:
            await blocking(self.publish, *commits)
        self.record(StepFinished.of(key, result, task))
        return result

    def has_new_decisions(self) -> bool:
        """Whether an item was settled since the last interpretation began."""
        self.state.refresh()
        return self.state.decision_count != self.decisions_taken
