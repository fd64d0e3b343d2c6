"""One try at a task, or at the steps outside any task. A steering command begins each later attempt."""

from collections import Counter
from dataclasses import dataclass, field

from crewline.engine.context.results import Result
from crewline.model.contracts import Finding


@dataclass
class Unfinished:
    """What the current step has achieved so far. The next attempt continues from it, and repeats no call."""

    result: Result | None = None
    """The author's result, for as long as checking it again could succeed."""
    is_resumed: bool = False
    """A new attempt has just begun."""
    effect_key: str | None = None
    """The key of the step's effect, which must be the same in every attempt."""
    was_refused: bool = False
    """A person has sent the step's work back."""


@dataclass
class Attempt:
    number: int = 0
    """The number of the command that began the attempt. The first attempt has 0."""
    is_given: bool = False
    """A person has handed the work in with `give`.

    A role that writes code is called only if a check fails.
    """
    notes_seen: Counter[str] = field(default_factory=Counter)
    """For each role, the number of the last command that its prompt included."""
    notes_seen_by_person: int = 0
    """Work that a person handed in counts as having seen the notes up to this number."""
    reviews: dict[str, list[Finding]] = field(default_factory=dict)
    """The findings of each review since the work was last sent back, by a digest of what the reviewer saw."""
    unfinished: Unfinished = field(default_factory=Unfinished)
    lacks_hand_commits: bool = False
    """A person has committed to the branch since the work began, and then asked for more rounds."""

    def last_note_seen(self, role: str) -> int:
        return max(self.notes_seen[role], self.notes_seen_by_person)
