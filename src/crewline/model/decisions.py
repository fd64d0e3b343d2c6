"""What waits for a person, and what they can say."""

from enum import StrEnum

from crewline.model.base import Record


class ItemKind(StrEnum):
    QUESTION = "question"
    APPROVAL = "approval"
    WAIVER = "waiver"
    STUCK = "stuck"
    BUDGET = "budget"


class Item(Record):
    id: str
    """Changes with the content, so a decision is bound to what was shown."""
    kind: ItemKind
    task: str | None = None
    text: str
    fault: bool = False
    """The machine stopped the run, so a plain `resume` tries again."""


class Choice(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    ANSWER = "answer"
    RETRY = "retry"
    """Made by `resume`, for a fault or a new budget."""


class Decision(Record):
    choice: Choice
    text: str = ""
    by: str = "person"
