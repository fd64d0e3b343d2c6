"""One tree on its way to the branch. To start afresh is to make a new `Work`."""

from collections import Counter
from dataclasses import dataclass, field

from crewline.engine.context.assignment import Assignment
from crewline.engine.context.cursor import Cursor
from crewline.engine.context.run import Run
from crewline.model.calls import Conversation
from crewline.model.checks import Check
from crewline.model.contracts import WorkResult
from crewline.model.events import WorkKept
from crewline.model.globs import matches
from crewline.model.proof import Candidate, Proof
from crewline.model.settings import Tier
from crewline.proof.protected import names_protected


@dataclass
class Rounds:
    """What counts towards the bounds on rework. A person's words start it afresh."""

    calls: Counter[str] = field(default_factory=Counter)
    """By role."""
    cost_usd: dict[str, float] = field(default_factory=dict)
    """By role."""
    sent_back: Counter[str] = field(default_factory=Counter)
    """By the objection's source."""
    without_progress: int = 0


@dataclass
class Waivers:
    warned_checks: set[str] = field(default_factory=set)
    """Checks that have already sent this work back. A second objection goes to a person."""
    granted: dict[str, str] = field(default_factory=dict)
    """What to report of each waiver, by a digest of the change and the objections that it covers."""
    in_use: str | None = None
    """The one that the last proof rests on."""


@dataclass
class Files:
    """Files with rules of their own."""

    saved: set[str] = field(default_factory=set)
    """Documents that code wrote."""
    pinned: set[str] = field(default_factory=set)
    """Tests that were written first, and that no later role may change."""
    permitted: set[str] = field(default_factory=set)
    """Protected files that were last changed by code, or by a role whose `writes` names them."""
    forbidden: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Files that a role changed against these rules: that role, and the commit before it did."""

    def note_edits(self, run: Run, who: str, writes: list[str] | None, before: str, after: str) -> None:
        """Keep track of the edits that the proof must let through, and of those that it must object to."""
        if after == before or (writes is None and not self.permitted | self.pinned):
            return
        for path in run.repo.changed(before, after):
            if names_protected(writes or [], path, run.settings.protect):
                self.permitted.add(path)
                continue
            self.permitted.discard(path)
            if path in self.pinned or (writes is not None and not matches(writes, path)):
                self.forbidden.setdefault(path, (who, before))


@dataclass
class Passed:
    """What the work has been through. A mend must go through it again."""

    assignments: list[Assignment] = field(default_factory=list)
    commands: list[tuple[Check, Cursor]] = field(default_factory=list)
    """The `run` steps since its last author, as checks."""
    approval: bool = False
    is_outdated: bool = False
    """The work has been sent back or replaced since."""
    approval_is_outdated: bool = False


@dataclass(frozen=True)
class Proposed:
    """What authors have said of the work, besides their summary."""

    subject: str = ""
    """For the commit."""
    tests: dict[str, list[str]] = field(default_factory=dict)
    """Those that show each criterion, by its number."""

    def updated(self, reply: WorkResult) -> "Proposed":
        return Proposed(reply.subject if reply.subject.strip() else self.subject, self.tests | reply.tests)


@dataclass(frozen=True)
class Proven:
    candidate: Candidate
    proof: Proof
    gates_version: str


@dataclass(frozen=True)
class Reviewed:
    """The work as a reviewer last saw it."""

    base: str
    commit: str
    words_said: int
    """As in `Cursor`."""


@dataclass
class Work:
    base: str
    commit: str
    """The work so far is the diff from `base` to this."""
    tier: Tier | None = None
    summary: str = ""
    proposed: Proposed = field(default_factory=Proposed)
    step_summaries: list[str] = field(default_factory=list)
    """Those of a task's finished steps, for its commit message."""
    findings: dict[str, str] = field(default_factory=dict)
    """Each reviewer's last serious findings."""
    reviewed: dict[str, Reviewed] = field(default_factory=dict)
    """By reviewer, until the present step's checks have passed."""
    conversations: dict[str, Conversation] = field(default_factory=dict)
    """Those that authors can continue, by role."""
    proven: Proven | None = None
    """The last proof, green or not."""
    passed: Passed = field(default_factory=Passed)
    waivers: Waivers = field(default_factory=Waivers)
    files: Files = field(default_factory=Files)
    rounds: Rounds = field(default_factory=Rounds)
    before_step: tuple[str, str, str, Proposed] = ("", "", "", Proposed())
    """The base, commit, summary and proposals to go back to if the present step is given up."""

    @classmethod
    def on(cls, head: str, tier: Tier | None = None) -> "Work":
        return cls(head, head, tier)

    def begin_step(self) -> None:
        self.before_step = self.base, self.commit, self.summary, self.proposed

    def move(self, at: Cursor, commit: str, base: str | None = None) -> None:
        base = base or self.base
        if (base, commit) != (self.base, self.commit):
            self.base, self.commit = base, commit
            at.run.ledger.record(WorkKept(key=at.key("work"), task=at.task_id, base=base, commit=commit))
