"""The items that wait for a person, and the decisions on them."""

from enum import StrEnum
from typing import Literal

from crewline.model.base import Record

BudgetUnit = Literal["usd", "tokens"]


class ItemKind(StrEnum):
    """Why an item waits. `crewline reject` also settles any kind but `taken`."""

    QUESTION = "question"
    """A role needs to know something. Use `crewline answer`."""
    APPROVAL = "approval"
    """A document, a step, or the start or landing of a task needs your approval. Use `crewline approve`."""
    EFFECT = "effect"
    """An effect can't be undone, or may already have happened. Use `crewline approve` to run it, or `crewline
    answer` if it did happen.
    """
    WAIVER = "waiver"
    """The author insists on a change that the proof objects to, such as an edited test. Use `crewline approve
    --waive`, or `crewline answer`.
    """
    STUCK = "stuck"
    """The work is out of rounds, and `crewline answer` gives it more. Or a fault stopped the run: fix its
    cause, and use `crewline resume`.
    """
    BUDGET = "budget"
    """The budget is spent. Use `crewline resume` with `--budget` or `--budget-tokens`."""
    TAKEN = "taken"
    """You took the task, to finish it by hand. Use `crewline give`, `crewline retry` or `crewline skip`."""


class Shown(Record):
    """What a person is given to decide with, besides the item's text."""

    editable: str | None = None
    """The text that `approve --edit` opens."""
    is_plan: bool = False
    """`editable` is a plan in YAML, so an edit must contain valid tasks."""
    in_doubt: bool = False
    """Whether an effect happened is unknown. An answer says that it did."""
    no_author: bool = False
    """No step before it could take the work back, so a rejection can only fail the task or the run."""
    recommendation: str | None = None
    base: str | None = None
    commit: str | None = None
    """The item is about the diff from `base` to this commit."""
    sources: list[str] = []
    warnings: list[str] = []
    expires_s: float | None = None
    budgets: list[BudgetUnit] = ["usd"]
    """For an item of the kind `budget`, the budgets that are spent."""


class Item(Shown):
    """Something that waits for a person's decision."""

    id: str
    """Changes with the content, so a decision is bound to what was shown."""
    kind: ItemKind
    task: str | None = None
    text: str
    fault: bool = False
    """A fault stopped the run, so a plain `resume` tries again."""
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
    """The reason for a rejection that fails the task or the run. A reason in `text` goes to the author."""

    def explain(self, failure: str) -> str:
        """The failure, with the person's reason if they gave one."""
        said = self.text or self.why_failed
        return f"{failure}\nA person said: {said}" if said else failure


LAPSED = Decision(choice=Choice.EXPIRE, by="steering")
"""For an item that a person's command has outdated. It is asked again if it still matters."""
