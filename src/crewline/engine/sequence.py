"""Runs steps in order."""

from collections.abc import Awaitable, Callable, Sequence

from pydantic import JsonValue

from crewline.engine.rework import send_back
from crewline.engine.scope import Scope
from crewline.engine.signals import Failed, Returned
from crewline.model.proof import PERSON, Objection
from crewline.model.workflow import AgentStep, ApproveStep, Step

Interpret = Callable[[Scope, Step], Awaitable[JsonValue]]


async def run_steps(scope: Scope, steps: Sequence[Step], interpret: Interpret) -> None:
    position = 0
    while position < len(steps):
        step = steps[position]
        scope.step = step.id
        try:
            scope.results[step.id] = await interpret(scope, step)
            position += 1
        except Returned as returned:
            assert isinstance(step, ApproveStep)
            position = _author(steps[:position], step, str(returned))
            send_back(scope, [Objection(source=PERSON, text=f"a person rejected it: {returned}")])


def _author(earlier: Sequence[Step], approval: ApproveStep, reason: str) -> int:
    """The last agent step that the approval shows; failing that, the last of all."""
    authors = [position for position, step in enumerate(earlier) if isinstance(step, AgentStep)]
    if not authors:
        raise Failed(f"rejected: {reason}")
    return max(authors, key=lambda at: (f"steps.{earlier[at].id}." in approval.approve, at))
