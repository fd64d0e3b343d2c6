"""What checks find."""

from crewline.model.base import Record
from crewline.model.states import Evidence


class Objection(Record):
    """One check's "no"."""

    source: str
    """The check, as people are told of it. Rework is bounded for each source."""
    text: str
    """Its first line stands alone."""
    logs: dict[str, str] = {}
    """Blobs by file name, for what is too long for the text."""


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


class Proof(Record):
    base: str
    tree: str
    objections: list[Objection] = []
    evidence: Evidence = Evidence.NONE
    facts: list[str] = []
    """What was checked, in sentences for reviewers and people."""
