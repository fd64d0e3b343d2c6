"""A line of steps that share one tree: a task, or the top of a workflow."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from pydantic import JsonValue

from crewline.engine.budget import within_budget
from crewline.engine.run import Run
from crewline.engine.signals import Failed, GaveUp
from crewline.model.base import Record
from crewline.model.decisions import Choice, Decision, ItemKind, Shown
from crewline.model.events import WorkKept
from crewline.model.policy import Autonomy, Policy
from crewline.model.proof import Candidate, Objection, Proof
from crewline.model.settings import Tier
from crewline.model.task import Task
from crewline.model.text import headline
from crewline.model.workflow import Step


class Head(Record):
    commit: str


@dataclass
class Rounds:
    """What counts towards the bounds. A person's word starts it afresh."""

    calls: Counter[str] = field(default_factory=Counter)
    sent_back: Counter[str] = field(default_factory=Counter)
    standstill: int = 0
    spent: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Frame:
    """One call of a workflow."""

    workflow: str
    input: str
    inputs: dict[str, JsonValue]
    autonomy: frozenset[Autonomy]
    """Its own level and its callers'. Each one's limits hold."""
    loop: dict[str, JsonValue] = field(default_factory=dict)

    @classmethod
    def top(cls, run: Run) -> "Frame":
        text = run.started.input if run.frozen.text is None else run.frozen.text
        name = run.started.workflow
        return cls(name, text, run.frozen.inputs, frozenset({run.frozen.crew.workflows[name].autonomy}))


@dataclass
class Scope:
    """All of this is rebuilt by interpreting again, so it may depend on recorded results alone."""

    run: Run
    path: str
    frame: Frame
    task: Task | None = None
    results: dict[str, JsonValue] = field(default_factory=dict)
    step: str = ""
    steps: Sequence[Step] = ()
    """Those before it, in its own list."""
    is_branch: bool = False
    """Others run beside it."""
    base: str = ""
    commit: str = ""
    """The work so far is the diff from `base` to this."""
    tier: Tier | None = None
    proof: Proof | None = None
    proven: Candidate | None = None
    """What that proof is of."""
    summary: str = ""
    accounts: list[str] = field(default_factory=list)
    """The summaries of a task's finished steps."""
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
    saved: set[str] = field(default_factory=set)
    """Documents that code wrote into this work."""
    pinned: set[str] = field(default_factory=set)
    """Tests that were written first, and that no later role may change."""
    by_pull: bool = False
    """It lands through a pull request."""
    pushed: str | None = None
    """The tip of its own branch on the forge, as far as its work holds it."""
    policy: Policy = Policy.ASK
    """The present step's, for when its checks keep saying no."""
    made: dict[str, float] = field(default_factory=dict)
    """When each step's result was made."""
    age_s: float = 0
    """Of the present step's result, if it is an old one."""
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

    @property
    def landed(self) -> list[str]:
        """The tasks that a new plan may build on."""
        return [row.id for row in self.run.amendment.landed] if self.run.amendment else []

    @property
    def met(self) -> list[str]:
        return self.run.amendment.met if self.run.amendment else []

    def key(self, name: str) -> str:
        """Counted by name, not by position, so that a later version can add steps to a waiting run."""
        stem = f"{self.run.epoch}{self.path}{self.step}/{name}"
        self._uses[stem] += 1
        return f"{stem}#{self._uses[stem]}"

    def place(self) -> str:
        """A path for what the present step holds. It is new each time that the step runs."""
        times = self.key("").rpartition("#")[2]
        return f"{self.path}{self.step}{'' if times == '1' else '~' + times}/"

    @contextmanager
    def inside(self, path: str, frame: Frame, results: dict[str, JsonValue]) -> Iterator[None]:
        """The same tree, with other names in view. What people say in there stays there."""
        outer = self.path, self.frame, self.results, self.step, self.steps, self.guidance
        self.path, self.frame, self.results, self.guidance = path, frame, results, [*self.guidance]
        try:
            yield
        finally:
            self.path, self.frame, self.results, self.step, self.steps, self.guidance = outer

    def fork(self, path: str, frame: Frame) -> "Scope":
        """For steps that run beside others, and so can share nothing that changes."""
        fork = Scope(self.run, path, frame, self.task, dict(self.results), is_branch=True, tier=self.tier)
        fork.base, fork.commit, fork.guidance = self.base, self.commit, [*self.guidance]
        fork.made = self.made
        return fork

    def values(self) -> dict[str, object]:
        """What templates may read."""
        run, started, frame = self.run, self.run.started, self.frame
        about = {"id": run.id, "branch": started.branch, "base": started.base, "date": run.frozen.date}
        values: dict[str, object] = {
            "input": frame.input,
            "inputs": frame.inputs,
            "vars": run.frozen.crew.vars_of(frame.workflow),
            "templates": run.frozen.crew.templates,
            "steps": self.results,
            "run": about | {"findings": run.ledger.findings[-50:]},
            **frame.loop,
        }
        if self.task:
            tdd = run.settings.tdd if self.task.tdd is None else self.task.tdd
            values["task"] = self.task.model_dump(mode="json") | {"tdd": tdd}
        return values

    async def start_from_head(self) -> None:
        async def now() -> Head:
            if self.task:  # a task that has to wait should start from the head of that later time
                within_budget(self.run)
            return Head(commit=self.run.head)

        self.base = self.commit = (await self.run.ledger.step(self.key("head"), Head, now)).commit

    async def start_afresh(self) -> None:
        await self.start_from_head()
        self.rounds, self.summary, self.proof, self.waiver = Rounds(), "", None, None
        self.saved, self.entrusted, self.pinned, self.told = set(), set(), set(), set()
        self.trespasses, self.reviews = {}, {}

    def move(self, base: str, commit: str) -> None:
        if (base, commit) != (self.base, self.commit):
            self.base, self.commit = base, commit
            self.run.ledger.record(
                WorkKept(key=self.key("work"), task=self.task_id, base=base, commit=commit)
            )

    def ask(
        self,
        kind: ItemKind,
        text: str,
        auto: Decision | None = None,
        who: str = "",
        shown: Shown | None = None,
    ) -> Decision:
        """A rejection with no reason ends the scope. Anything else is returned.

        Roles that work side by side give `who`, so that their keys don't depend on which is first.
        """
        if self.task and self.task.needs_person:
            auto = None
        if self.commit != self.base:
            shown = (shown or Shown()).model_copy(update={"base": self.base, "commit": self.commit})
        decision = self.run.ask(self.key(f"{who}?{kind}"), kind, self.task_id, text, auto, shown)
        if decision.choice is Choice.EXPIRE:
            raise Failed(f"nobody decided in time: {headline(text)}")
        if decision.choice is Choice.REJECT and not decision.text:
            raise Failed(f"rejected: {text.splitlines()[0] if text.strip() else kind}")
        if decision.by == "person" and decision.text:
            self.rounds = Rounds()
        return decision

    def stuck(self, text: str, policy: Policy | None = None, who: str = "") -> None:
        """Returns once a person has given more rounds. Under any other policy, the step gives up."""
        if (policy or self.policy) is not Policy.ASK:
            raise GaveUp(text)
        self.guidance.append(self.ask(ItemKind.STUCK, text, who=who).text)
