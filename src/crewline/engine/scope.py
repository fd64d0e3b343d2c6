"""A line of steps that share one tree: a task, or the top of a workflow."""

from collections import Counter
from dataclasses import dataclass, field

from pydantic import JsonValue

from crewline.engine.budget import within_budget
from crewline.engine.run import Run
from crewline.engine.signals import Failed
from crewline.model.base import Record
from crewline.model.decisions import Choice, Decision, ItemKind
from crewline.model.events import WorkKept
from crewline.model.proof import Objection, Proof
from crewline.model.settings import Tier
from crewline.model.task import Task


class Head(Record):
    commit: str


@dataclass
class Rounds:
    """What counts towards the bounds. A person's word starts it afresh."""

    calls: Counter[str] = field(default_factory=Counter)
    sent_back: Counter[str] = field(default_factory=Counter)
    standstill: int = 0


@dataclass
class Scope:
    """All of this is rebuilt by interpreting again, so it may depend on recorded results alone."""

    run: Run
    path: str
    task: Task | None = None
    results: dict[str, JsonValue] = field(default_factory=dict)
    step: str = ""
    base: str = ""
    commit: str = ""
    """The work so far is the diff from `base` to this."""
    tier: Tier | None = None
    proof: Proof | None = None
    summary: str = ""
    guidance: list[str] = field(default_factory=list)
    """What people have said."""
    reviews: dict[str, str] = field(default_factory=dict)
    """Each reviewer's last serious findings."""
    drafts: dict[str, dict[str, JsonValue]] = field(default_factory=dict)
    """Each step's and role's last finished result, for a rework to start from."""
    objections: list[Objection] = field(default_factory=list)
    """Why the work was last sent back."""
    told: set[str] = field(default_factory=set)
    """The checks whose waivable objection the author has heard once."""
    waived: dict[str, str] = field(default_factory=dict)
    """What to report of each waiver, by the diff and the findings that it is bound to."""
    waiver: str | None = None
    """The one that the last proof rests on."""
    trespasses: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Files changed outside a role's `writes`: that role, and the commit before it did."""
    entrusted: set[str] = field(default_factory=set)
    rounds: Rounds = field(default_factory=Rounds)
    failures: Counter[str] = field(default_factory=Counter)
    """Failed calls, by role and class."""
    attempts: Counter[str] = field(default_factory=Counter)
    _uses: Counter[str] = field(default_factory=Counter)

    @property
    def task_id(self) -> str | None:
        return self.task.id if self.task else None

    @property
    def edits_tests(self) -> list[str]:
        return [*(self.task.edits_tests if self.task else []), *self.run.frozen.edits_tests]

    def key(self, name: str) -> str:
        """Counted by name, not by position, so that a later version can add steps to a waiting run."""
        stem = f"{self.path}{self.step}/{name}"
        self._uses[stem] += 1
        return f"{stem}#{self._uses[stem]}"

    def values(self) -> dict[str, object]:
        """What templates may read."""
        run, started = self.run, self.run.started
        values: dict[str, object] = {
            "input": started.input,
            "vars": run.frozen.crew.workflows[started.workflow].vars,
            "steps": self.results,
            "run": {"id": run.id, "branch": started.branch, "base": started.base},
        }
        return values | ({"task": self.task.model_dump(mode="json")} if self.task else {})

    async def start_from_head(self) -> None:
        async def now() -> Head:
            if self.task:  # a task that has to wait should start from the head of that later time
                within_budget(self.run)
            return Head(commit=self.run.head)

        self.base = self.commit = (await self.run.ledger.step(self.key("head"), Head, now)).commit

    def move(self, base: str, commit: str) -> None:
        if (base, commit) != (self.base, self.commit):
            self.base, self.commit = base, commit
            self.run.ledger.record(
                WorkKept(key=self.key("work"), task=self.task_id, base=base, commit=commit)
            )

    def ask(self, kind: ItemKind, text: str, auto: Decision | None = None, who: str = "") -> Decision:
        """A rejection with no reason ends the scope. Anything else is returned.

        Roles that work side by side give `who`, so that their keys don't depend on which is first.
        """
        if self.task and self.task.needs_person:
            auto = None
        decision = self.run.ask(self.key(f"{who}?{kind}"), kind, self.task_id, text, auto)
        if decision.choice is Choice.REJECT and not decision.text:
            raise Failed(f"rejected: {text.splitlines()[0] if text.strip() else kind}")
        if decision.by == "person" and decision.text:
            self.rounds = Rounds()
        return decision

    def stuck(self, text: str, who: str = "") -> None:
        """Returns once a person has given more rounds."""
        self.guidance.append(self.ask(ItemKind.STUCK, text, who=who).text)
