"""What checks and the proof's rules find."""

from enum import IntEnum, StrEnum

from crewline.model.base import Record
from crewline.model.jobs import GateOutcome
from crewline.model.states import Evidence


class Cause(StrEnum):
    """Why work was sent back."""

    CHECK = "check"
    PERSON = "person"
    """It uses no round, and moves the task up no tier."""
    CONFLICT = "conflict"
    """It is no fault of the author's, so it moves the task up no tier."""
    DOUBT = "doubt"
    """The work could land as it is, so it moves the task up no tier."""
    BASE = "base"
    """A gate fails just as it did before any change, so a person is asked before another call is paid for."""


class Hold(StrEnum):
    """An objection that honest work can meet too, and that a person may waive."""

    TESTS = "tests"
    """With `test_changes: review`, a reviewer may."""
    OTHER = "other"


class Strength(IntEnum):
    """How the tests notice that the change is missing or wrong."""

    NONE = 0
    ERROR = 1
    ASSERTION = 2


class Objection(Record):
    """One reason why work is sent back."""

    source: str
    """The check, as people are told of it. Rework is bounded for each source."""
    text: str
    """Its first line stands alone."""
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
    """That head."""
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
    """The existing files that it changes by the leave of `edits_tests`."""
    strength: Strength = Strength.NONE
    failed_before: list[str] = []
    """The evidence: tests that fail without the change, unless they were found flaky or weak."""
    doubts: list[Objection] = []
    """They hold nothing. The author hears of each once, and those that stay become warnings."""
    remarks: list[str] = []
    """Warnings about this change, which its author can do nothing about."""
    untested: list[str] = []
    """What of the change was not run or not shown, in sentences."""
    skipped: str | None = None
    """A sentence on the tests that the gates skipped."""
    warnings: list[str] = []
    outcome: GateOutcome | None = None
    hidden_outcome: GateOutcome | None = None
    """Once this tree has landed, the next one is measured against these two."""

    @property
    def reservations(self) -> list[str]:
        """The doubts and remarks, a line for each. A doubt that also holds the work is said there."""
        held = {each.source for each in self.objections}
        return [
            *(each.text.partition("\n")[0] for each in self.doubts if each.source not in held),
            *self.remarks,
        ]

    @property
    def not_tested(self) -> list[str]:
        return [*filter(None, [self.skipped]), *self.untested]
