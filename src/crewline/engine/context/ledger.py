"""Writes to one run's part of the journal, and keeps the run's state up to date."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from crewline.journal.state import RunView
from crewline.model.base import Record
from crewline.model.events import Claimed, DriveStopped, Event, StepFinished, Warned
from crewline.model.states import RunState
from crewline.process.threads import blocking

R = TypeVar("R", bound=Record)


class Commit(Record):
    """A checkpoint that contains only a commit."""

    commit: str


@dataclass
class Ledger:
    state: RunView
    publish: Callable[..., None] | None = None
    """Pushes commits to the shared remote, so that a driver on another machine can find them."""
    news_seen: tuple[int, ...] = ()
    """`RunView.news` when the current interpretation began."""
    command_seen: int = 0
    """The number of the last steering command when the current interpretation began."""

    def record(self, event: Event) -> None:
        """Append an event.

        Recording a once-only event again does nothing, and every resume relies on that.
        """
        if event.once in self.state.happened:
            return
        if self.state.journal.append(self.state.id, event) and event.once:
            self.state.absorb(event, time.time())
        else:
            self.state.refresh()

    def record_together(self, events: Sequence[Event]) -> None:
        """Append the events in one transaction."""
        self.state.journal.append(self.state.id, *events)
        self.state.refresh()

    def warn(self, text: str, until_landing: bool = False, of_crew: bool = False) -> None:
        """Record a warning.

        `until_landing` ends it at the next landing, and `of_crew` when the crew changes.
        """
        crew = len(self.state.crews) if of_crew else None
        self.record(Warned(text=text, until_landing=until_landing, crew=crew))

    def mark(self, keys: Sequence[str]) -> None:
        """Record checkpoints that have no value."""
        for key in keys:
            self.record(StepFinished(key=key, value=None))

    def has(self, key: str) -> bool:
        return key in self.state.checkpoints

    def result(self, key: str, kind: type[R]) -> R | None:
        return kind.model_validate(self.state.checkpoints[key]) if self.has(key) else None

    async def checkpoint(
        self, key: str, kind: type[R], compute: Callable[[], R | Awaitable[R]], task: str | None = None
    ) -> R:
        """Return the result that is recorded under the key, or else compute and record it.

        All recovery after a crash rests on this method.
        """
        if recorded := self.result(key, kind):
            return recorded
        started = compute()
        result: R = await started if isinstance(started, Awaitable) else started
        commits = [commit for name in ("commit", "work") if (commit := getattr(result, name, None))]
        if self.publish and commits:
            await blocking(self.publish, *commits)
        self.record(StepFinished.of(key, result, task))
        return result

    def take_news(self) -> None:
        """Note that an interpretation begins, and will act on every decision and command so far."""
        self.news_seen, self.command_seen = self.state.news, self.state.steering.last_command

    def has_news(self) -> bool:
        """Whether a decision or a command has arrived since the interpretation began."""
        self.state.refresh()
        return self.state.news != self.news_seen

    def has_new_commands(self) -> bool:
        self.state.refresh()
        return self.state.steering.last_command != self.command_seen

    def record_stop(self, stopped: DriveStopped) -> bool:
        """Record that the driver stops.

        Returns False if the run may not end, because a command came first.
        """
        state = self.state
        stopped = stopped.model_copy(update={"reopenings": state.steering.reopenings})
        if stopped.state not in (RunState.DONE, RunState.FAILED):
            self.record(stopped)
            return True
        if self.has_new_commands():
            return False
        self.record_together([Claimed(number=state.steering.number + 1), stopped])
        return stopped.once in state.happened
