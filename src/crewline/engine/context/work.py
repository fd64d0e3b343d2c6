"""One tree on its way to the branch, and all that is known about it. A fresh start makes a new `Work`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from crewline.engine.context.assignment import Assignment
from crewline.engine.context.cursor import Cursor
from crewline.engine.context.run import Run
from crewline.git.patches import EditedLine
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
    """What counts towards the limits on rework. Any answer, reason or note from a person resets it."""

    calls: Counter[str] = field(default_factory=Counter)
    """By role."""
    cost_usd: dict[str, float] = field(default_factory=dict)
    """By role."""
    sent_back: Counter[str] = field(default_factory=Counter)
    """By the objection's source."""
    without_progress: int = 0
    """Consecutive rounds that changed nothing."""

    def spent_by(self, role: str) -> float:
        """In dollars, rounded so that the errors of a float sum don't decide a comparison."""
        return round(self.cost_usd.get(role, 0), 9)

    def note_progress(self, stood_still: bool) -> None:
        self.without_progress = self.without_progress + 1 if stood_still else 0


@dataclass
class Waivers:
    warned_checks: set[str] = field(default_factory=set)
    """Checks that have already sent this work back. A second objection goes to a person."""
    granted: dict[str, str] = field(default_factory=dict)
    """The warning that reports each waiver, by a digest of the change and objections that it covers."""
    in_use: str | None = None
    """The warning of the waiver that the last proof relies on."""


@dataclass
class SpecialFiles:
    """Files with rules of their own."""

    saved: set[str] = field(default_factory=set)
    """Documents that crewline saved into the work."""
    pinned: set[str] = field(default_factory=set)
    """Tests that were written first, and that no later role may change."""
    permitted: set[str] = field(default_factory=set)
    """Protected files that were last changed by crewline, or by a role whose `writes` names them."""
    forbidden: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Files that a role changed without permission, each with that role and the commit before the change."""

    def note_edits(self, run: Run, who: str, writes: list[str] | None, before: str, after: str) -> None:
        """Record which edits from `before` to `after` the proof must allow, and which it must object to."""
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
    """The checks that the work has passed. A mend must pass them again."""

    assignments: list[Assignment] = field(default_factory=list)
    commands: list[tuple[Check, Cursor]] = field(default_factory=list)
    """The `run` steps since the last author's step, as checks."""
    approval: bool = False
    is_outdated: bool = False
    """The work has been sent back or replaced since it passed these checks."""
    approval_is_outdated: bool = False


@dataclass(frozen=True)
class Proposed:
    """What authors have said about the work, besides their summary."""

    subject: str = ""
    """The subject for the commit."""
    tests: dict[str, list[str]] = field(default_factory=dict)
    """The tests that show each criterion, by the criterion's number."""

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
    feedback_count: int
    """`Cursor.feedback_count` at the time of the review."""


@dataclass
class Work:
    base: str
    commit: str
    """The work so far is the diff from `base` to this."""
    tier: Tier | None = None
    summary: str = ""
    proposed: Proposed = field(default_factory=Proposed)
    step_summaries: list[str] = field(default_factory=list)
    """The summaries of the task's finished steps, for its commit message."""
    findings: dict[str, str] = field(default_factory=dict)
    """Each reviewer's last serious findings."""
    reviewed: dict[str, Reviewed] = field(default_factory=dict)
    """What each reviewer last saw. Cleared once the current step's checks pass."""
    conversations: dict[str, Conversation] = field(default_factory=dict)
    """The conversations that authors can continue, by role."""
    proven: Proven | None = None
    """The last proof, whether it passed or not."""
    passed: Passed = field(default_factory=Passed)
    waivers: Waivers = field(default_factory=Waivers)
    files: SpecialFiles = field(default_factory=SpecialFiles)
    rounds: Rounds = field(default_factory=Rounds)
    before_step: tuple[str, str, str, Proposed] = ("", "", "", Proposed())
    """The base, commit, summary and proposals to restore if the current step is given up."""

    @classmethod
    def on(cls, head: str, tier: Tier | None = None) -> "Work":
        """Empty work on top of this commit."""
        return cls(head, head, tier)

    def edited_lines(self, run: Run) -> Iterator[EditedLine]:
        """The added and removed lines, except those of documents that crewline saved."""
        return run.repo.edited_lines(self.base, self.commit, [*self.files.saved])

    def begin_step(self) -> None:
        self.before_step = self.base, self.commit, self.summary, self.proposed

    def move(self, at: Cursor, commit: str, base: str | None = None) -> None:
        """Make this commit the work, and record that."""
        base = base or self.base
        if (base, commit) != (self.base, self.commit):
            self.base, self.commit = base, commit
            at.run.ledger.record(WorkKept(key=at.key("work"), task=at.task_id, base=base, commit=commit))
