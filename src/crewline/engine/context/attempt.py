"""One try at a task, or at the steps outside the tasks. A person's command begins each later one."""

from collections import Counter
from dataclasses import dataclass, field

from crewline.engine.context.results import Result
from crewline.model.contracts import Finding


@dataclass
class Unfinished:
    """What the present step has got so far. The next attempt goes on from it, and so repeats no call."""

    result: Result | None = None
    """Its author's result, for as long as checking it again could pass."""
    is_resumed: bool = False
    """A new attempt has just begun."""
    effect_key: str | None = None
    was_refused: bool = False
    """A person has sent its work back."""


@dataclass
class Attempt:
    number: int = 0
    """That of the command that began it."""
    is_given: bool = False
    """A person has handed the work in, so a role that writes code is called only if a check says no."""
    heard: Counter[str] = field(default_factory=Counter)
    """For each role, the number of the last command that its prompts took in."""
    heard_by_hand: int = 0
    """A person's own work answers the notes up to this number."""
    reviews: dict[str, list[Finding]] = field(default_factory=dict)
    """The reviews since the work was last sent back, by a digest of all that each one saw."""
    unfinished: Unfinished = field(default_factory=Unfinished)
    lacks_hand_commits: bool = False
    """A person has committed to the branch since the work began, and then asked for more rounds."""

    def last_heard(self, role: str) -> int:
        return max(self.heard[role], self.heard_by_hand)
