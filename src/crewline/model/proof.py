"""What checks and the proof's rules find."""

from enum import IntEnum, StrEnum

from crewline.model.base import Record
from crewline.model.jobs import GateOutcome
from crewline.model.states import Evidence


class Cause(StrEnum):
    """Why work was sent back."""

    CHECK = "check"
    PERSON = "person"
    """A person sent it back. That uses no round, and does not raise the task's tier."""
    CONFLICT = "conflict"
    """A merge conflict. The author is not at fault, so the tier stays."""
    DOUBT = "doubt"
    """A doubt. The work could land as it is, so the tier stays."""
    BASE = "base"
    """A gate fails just as it did before any change, so a person is asked before another call is paid for."""


class Hold(StrEnum):
    """The kind of an objection that a person may waive, since honest work can cause it too."""

    TESTS = "tests"
    """Changed tests. With `test_changes: review`, a reviewer may waive it."""
    OTHER = "other"


class Strength(IntEnum):
    """How the tests notice that the change is missing or wrong."""

    NONE = 0
    ERROR = 1
    ASSERTION = 2


class Objection(Record):
    """One reason why work is sent back."""

    source: str
    """The check's name in messages. Rounds are counted for each source."""
    text: str
    """What is wrong. The first line must make sense alone."""
    logs: dict[str, str] = {}
    """Blobs by file name, for what is too long for the text."""
    gate: str | None = None
    """The gate that was red."""
    hold: Hold | None = None
    about: list[str] = []
    """The tests or files that a waiver would cover."""
    cause: Cause = Cause.CHECK

    @classmethod
    def of_person(cls, text: str) -> "Objection":
        return cls(source="a person", text=text, cause=Cause.PERSON)

    @classmethod
    def rejection(cls, reason: str) -> "Objection":
        return cls.of_person(f"a person rejected it: {reason}")


class Candidate(Record):
    """A task's work, merged with the branch's head."""

    base: str
    """The head that the work was merged with."""
    work: str
    commit: str
    """The work and the task's done mark, as one commit on `base`. This is what is proven, and what lands."""
    tree: str
    changed: list[str]
    conflicts: list[str] = []
    in_line: bool = False
    """Its base may be a candidate ahead of it in the merge queue, which has yet to land."""


class Proof(Record):
    base: str
    tree: str
    objections: list[Objection] = []
    evidence: Evidence = Evidence.NONE
    facts: list[str] = []
    """What was checked, in sentences for reviewers and people."""
    edited_tests: list[str] = []
    """The existing test files that the work changes, as `edits_tests` permits."""
    strength: Strength = Strength.NONE
    failed_before: list[str] = []
    """The evidence: tests that fail without the change, unless they were found flaky or weak."""
    doubts: list[Objection] = []
    """Doubts don't block the work. The author is told of each once, and those that remain become warnings."""
    remarks: list[str] = []
    """Warnings about this change, which its author can do nothing about."""
    untested: list[str] = []
    """Sentences on the parts of the change that no test ran or showed."""
    skipped: str | None = None
    """A sentence on the tests that the gates skipped."""
    warnings: list[str] = []
    outcome: GateOutcome | None = None
    hidden_outcome: GateOutcome | None = None
    """Once this tree has landed, `outcome` and `hidden_outcome` are the next candidate's baseline."""

    @property
    def reservations(self) -> list[str]:
        """A line for each doubt and remark, except a doubt that is also reported as an objection."""
        held = {each.source for each in self.objections}
        return [
            *(each.text.partition("\n")[0] for each in self.doubts if each.source not in held),
            *self.remarks,
        ]

    @property
    def not_tested(self) -> list[str]:
        return [*filter(None, [self.skipped]), *self.untested]
