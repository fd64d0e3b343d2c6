"""The figures of `stats`, by workflow and by role, summed from the journal."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from crewline.journal.journal import Journal, Logged
from crewline.model import events, keys
from crewline.model.decisions import Choice, ItemKind
from crewline.model.jobs import AgentOutcome
from crewline.model.states import RunState
from crewline.reports.own_events import own_events


@dataclass
class Tally:
    """The figures of one workflow's runs, or of one role's calls. The field names are public JSON."""

    count: int = 0
    ended: int = 0
    succeeded: int = 0
    seconds: float = 0
    cost_usd: float | None = None
    retries: int = 0
    fallbacks: int = 0
    duplicates_stopped: int = 0
    """Calls and effects that had finished before a restart, and so were not made again."""
    waiting_seconds: float = 0
    judged: int = 0
    """Approvals and effects that a person decided."""
    rewritten: int = 0
    """Those of `judged` that the person edited, or sent back with a reason."""
    changed_outcome: int = 0
    """Calls that changed files, produced a result other than code, or sent work back."""

    def row(self, name: str) -> dict[str, Any]:
        figures = {k: round(v, 6) if isinstance(v, float) else v for k, v in asdict(self).items()}
        return {
            "name": name,
            **figures,
            "success_share": self.succeeded / self.ended if self.ended else None,
            "rewritten_share": self.rewritten / self.judged if self.judged else None,
        }


def stats_document(journal: Journal, runs: Iterable[str]) -> dict[str, Any]:
    workflows: dict[str, Tally] = defaultdict(Tally)
    roles: dict[str, Tally] = defaultdict(Tally)
    for run in runs:
        logged = journal.read(run)
        started = logged[0].event
        assert isinstance(started, events.RunStarted)
        _RunCounter(journal, workflows[started.workflow], roles).add(own_events(logged))
    by_workflow = [tally.row(name) for name, tally in sorted(workflows.items())]
    for row in by_workflow:
        del row["changed_outcome"]
    return {
        "workflows": by_workflow,
        "roles": [tally.row(name) for name, tally in sorted(roles.items())],
        "idle_roles": sorted(name for name, t in roles.items() if t.cost_usd and not t.changed_outcome),
    }


class _RunCounter:
    """Adds one run to the tallies."""

    def __init__(self, journal: Journal, workflow: Tally, roles: dict[str, Tally]) -> None:
        self.journal, self.workflow, self.roles = journal, workflow, roles
        self.jobs: dict[str, tuple[float, events.JobStarted]] = {}
        self.calls: dict[str, str] = {}
        """The role of each finished call, by key."""
        self.failed: set[tuple[str, str]] = set()
        """The steps and roles whose last call failed or was sent back."""
        self.authors: dict[str | None, tuple[str, str]] = {}
        """By task, the step and role of the last call that was not a review."""
        self.waiting: dict[str, tuple[float, events.Asked, str | None]] = {}
        """By item: when it was asked, its event, and the role whose work it is about."""

    def add(self, logged: list[Logged]) -> None:
        self.workflow.count += 1
        is_driven, before = False, 0.0
        for each in logged:
            event = each.event
            if is_driven and not isinstance(event, events.DriveStarted):
                self.workflow.seconds += each.at - before
            if self.waiting:
                self.workflow.waiting_seconds += each.at - before
            if isinstance(event, events.DriveStarted | events.DriveStopped):
                is_driven = isinstance(event, events.DriveStarted)
            before = each.at
            self._absorb(event, each.at)

    def _tallies(self, role: str | None) -> list[Tally]:
        return [self.workflow, self.roles[role]] if role else [self.workflow]

    def _absorb(self, event: events.Event, at: float) -> None:
        match event:
            case events.DriveStopped() if event.state.ended:
                self.workflow.ended += 1
                self.workflow.succeeded += event.state is RunState.DONE
                self.waiting.clear()
            case events.JobStarted():
                self.jobs[event.key] = at, event
            case events.StepFinished() if event.key in self.jobs and self.jobs[event.key][1].prompt:
                self._call(event, at)
            case events.SentBack():
                if author := self.authors.get(event.task):
                    self.failed.add(author)
                if event.source in self.calls.values():
                    self.roles[event.source].changed_outcome += 1
            case events.Degraded() if event.policy != "undo":
                step = keys.step_of(event.key)
                role = next((r for key, r in reversed(self.calls.items()) if keys.step_of(key) == step), None)
                for tally in self._tallies(role):
                    tally.fallbacks += 1
            case events.Effected() if event.state is events.EffectState.FOUND:
                self.workflow.duplicates_stopped += 1
            case events.Asked():
                author = None if event.item.fault else self.authors.get(event.item.task)
                self.waiting[event.item.id] = at, event, author[1] if author else None
            case events.Decided() if event.item in self.waiting:
                self._decided(event, at)

    def _call(self, event: events.StepFinished, at: float) -> None:
        since, started = self.jobs[event.key]
        outcome = AgentOutcome.model_validate(event.value)
        role, place = self.roles[outcome.role], (keys.step_of(event.key), outcome.role)
        self.calls[event.key] = outcome.role
        role.count += 1
        role.ended += 1
        role.succeeded += outcome.failure is None
        role.seconds += at - since
        for tally in self._tallies(outcome.role):
            tally.retries += place in self.failed
            tally.duplicates_stopped += outcome.adopted
            if event.usage and event.usage.cost_usd is not None:
                tally.cost_usd = (tally.cost_usd or 0) + event.usage.cost_usd
        self.failed.discard(place)
        if outcome.failure:
            self.failed.add(place)
            return
        contract = json.loads(self.journal.get(started.job)).get("contract") if started.job else None
        if contract == "review":
            # Outside a task, as in the `review` workflow, the findings are the result.
            role.changed_outcome += event.task is None and bool((outcome.result or {}).get("findings"))
        else:
            self.authors[event.task] = place
            role.changed_outcome += outcome.commit != outcome.read or contract != "work"

    def _decided(self, event: events.Decided, at: float) -> None:
        since, asked, role = self.waiting.pop(event.item)
        decision = event.decision
        if role:
            self.roles[role].waiting_seconds += at - since
        if decision.by == "person" and asked.item.kind in (ItemKind.APPROVAL, ItemKind.EFFECT):
            sent_back = decision.choice is Choice.REJECT and bool(decision.text)
            for tally in self._tallies(role):
                tally.judged += 1
                tally.rewritten += decision.choice is Choice.EDIT or sent_back
