"""What waits for a person, and what they can say."""

from enum import StrEnum
from typing import Literal

from crewline.model.base import Record

BudgetUnit = Literal["usd", "tokens"]


class ItemKind(StrEnum):
    QUESTION = "question"
    APPROVAL = "approval"
    EFFECT = "effect"
    WAIVER = "waiver"
    STUCK = "stuck"
    BUDGET = "budget"
    TAKEN = "taken"


class Shown(Record):
    """What a person is given to decide with, besides the item's text."""

    editable: str | None = None
    """The text that `approve --edit` opens."""
    is_plan: bool = False
    """Then that text is YAML, and must hold valid tasks."""
    in_doubt: bool = False
    """Whether an effect happened is unknown. An answer says that it did."""
    no_author: bool = False
    """No step before it could take the work back, so a rejection can only fail the task or the run."""
    recommendation: str | None = None
    base: str | None = None
    commit: str | None = None
    """What will change is the diff from `base` to this."""
    sources: list[str] = []
    warnings: list[str] = []
    expires_s: float | None = None
    budgets: list[BudgetUnit] = ["usd"]
    """In an item of the kind `budget`, those that are spent."""


class Item(Shown):
    id: str
    """Changes with the content, so a decision is bound to what was shown."""
    kind: ItemKind
    task: str | None = None
    text: str
    fault: bool = False
    """The machine stopped the run, so a plain `resume` tries again."""
    expires_at: float | None = None


class Choice(StrEnum):
    APPROVE = "approve"
    EDIT = "edit"
    """An approval of the person's own version, which is the decision's text."""
    REJECT = "reject"
    ANSWER = "answer"
    RETRY = "retry"
    """Made by `resume`, for a fault or a new budget."""
    EXPIRE = "expire"
    """Its time ran out, or an amendment or a person's command has outdated it."""


class Decision(Record):
    choice: Choice
    text: str = ""
    by: str = "person"
    after_hand_commits: bool = False
    """The person had committed to the run's branch since the task's work began."""
    why_failed: str = ""
    """The reason for a rejection that fails the task or the run. One in `text` goes back to the author."""

    def explain(self, failure: str) -> str:
        """The failure, with the person's reason if they gave one."""
        said = self.text or self.why_failed
        return f"{failure}\nA person said: {said}" if said else failure


LAPSED = Decision(choice=Choice.EXPIRE, by="steering")
"""For an item that a person's command has outdated. It is asked again if it still matters."""
