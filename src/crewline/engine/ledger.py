"""One run's part of the journal, held in memory: what has finished, and what was decided."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from pydantic import JsonValue

from crewline.journal.journal import Journal
from crewline.model import events
from crewline.model.base import Record
from crewline.model.decisions import Decision, Item
from crewline.process.threads import blocking

R = TypeVar("R", bound=Record)


class Ledger:
    def __init__(self, journal: Journal, run: str) -> None:
        self.journal = journal
        self.run = run
        self.results: dict[str, JsonValue] = {}
        self.asked: dict[str, Item] = {}
        """By key."""
        self.decisions: dict[str, Decision] = {}
        """By item."""
        self.ended_tasks: dict[str, events.TaskEnded] = {}
        self.open_tasks: set[str] = set()
        self.listed: dict[str, events.TaskRow] = {}
        self.amendments: dict[str, events.Amended] = {}
        self.jobs: dict[str, events.JobStarted] = {}
        self.effects: list[events.Effected] = []
        self.failing: str | None = None
        self.findings: list[str] = []
        self.budgets: list[float] = []
        self.spent = 0.0
        self.cancelled = False
        self.happened: set[str] = set()
        self.publish: Callable[..., None] | None = None
        """Sends commits to other machines, so that a driver there finds all that the journal names."""
        self._seq = 0
        self.refresh()

    def refresh(self) -> None:
        """Take in what other processes have written."""
        for logged in self.journal.read(self.run, after=self._seq):
            self._seq = logged.seq
            self._absorb(logged.event)

    def record(self, event: events.Event) -> None:
        """An event that may happen only once can be recorded again and again, as a replay does."""
        if event.once not in self.happened:
            if self.journal.append(self.run, event) and event.once:
                self._absorb(event)
            else:
                self.refresh()

    def record_together(self, together: Sequence[events.Event]) -> None:
        self.journal.append(self.run, *together)
        self.refresh()

    def warn(self, text: str) -> None:
        self.record(events.Warned(text=text))

    def _absorb(self, event: events.Event) -> None:
        if event.once:
            if event.once in self.happened:
                return
            self.happened.add(event.once)
        match event:
            case events.StepFinished():
                self.results[event.key] = event.value
                self.spent += (event.usage and event.usage.cost_usd) or 0
            case events.Asked():
                self.asked[event.key] = event.item
            case events.Decided():
                self.decisions[event.item] = event.decision
            case events.TasksListed():
                self.open_tasks.update(task.id for task in event.tasks if not task.done)
                self.listed |= {task.id: task for task in event.tasks}
            case events.Amended():
                self.amendments[event.key] = event
                self.open_tasks -= set(event.dropped)
                self.listed = {id_: row for id_, row in self.listed.items() if id_ not in event.dropped}
            case events.JobStarted():
                self.jobs[event.key] = event
            case events.Effected():
                self.effects.append(event)
            case events.Failing():
                self.failing = event.reason
            case events.SentBack():
                self.findings.append(f"{event.task or 'the run'}: {event.text[:400]}")
            case events.TaskEnded():
                self.open_tasks.discard(event.task)
                self.ended_tasks[event.task] = event
            case events.BudgetSet():
                self.budgets.append(event.usd)
            case events.CancelRequested():
                self.cancelled = True

    def result(self, key: str, kind: type[R]) -> R | None:
        return kind.model_validate(self.results[key]) if key in self.results else None

    async def step(
        self, key: str, kind: type[R], work: Callable[[], Awaitable[R]], task: str | None = None
    ) -> R:
        """The rule that gives recovery: a step whose result is recorded returns it at once."""
        if (result := self.result(key, kind)) is None:
            result = await work()
            value = result.model_dump(mode="json")
            if self.publish and (commits := [value[name] for name in ("commit", "work") if value.get(name)]):
                await blocking(self.publish, *commits)
            self.record(events.StepFinished(key=key, value=value, task=task))
        return result
