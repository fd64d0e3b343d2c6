"""A task's acceptance criteria, each with the tests that show it."""

from collections.abc import Sequence
from enum import StrEnum

from pydantic import JsonValue

from crewline.model.base import Record
from crewline.model.text import headline, some


class CriterionState(StrEnum):
    """How well tests show one criterion, from the weakest to the strongest."""

    UNTESTED = "untested"
    """No passing test was named for it."""
    CHECKED = "checked"
    """Its tests pass, but don't show that the change was needed."""
    PROVEN = "proven"
    """A test named for it failed before the change, and passes now."""


_MEANINGS = {
    CriterionState.PROVEN: "failed before the change, and passes now",
    CriterionState.CHECKED: "passes, but does not show that the change was needed",
}


class Criterion(Record):
    text: str
    state: CriterionState = CriterionState.UNTESTED
    tests: list[str] = []
    """The tests' names, as the developer gave them."""
    problem: str = ""
    """What is wrong with one of those tests, such as that it was skipped."""

    def as_json(self) -> JsonValue:
        """Scripts rely on it: add fields, and never change one."""
        return {"text": self.text, "state": self.state, "tests": [*self.tests]}


def about_each(criteria: Sequence[Criterion], only_problems: bool = False) -> list[str]:
    """A sentence on each criterion, for reviewers and people."""
    numbered = enumerate(criteria, start=1)
    return [_about(number, each) for number, each in numbered if each.problem or not only_problems]


def _about(number: int, criterion: Criterion) -> str:
    lead = f'Criterion {number}, "{headline(criterion.text, 80)}", is {criterion.state}'
    if criterion.state is CriterionState.UNTESTED:
        return f"{lead}: {criterion.problem or 'no test was named for it'}."
    but = f" But {criterion.problem}." if criterion.problem else ""
    return f"{lead}: {some(criterion.tests, 3)} {_MEANINGS[criterion.state]}.{but}"
