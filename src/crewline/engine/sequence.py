"""Runs steps in order, or side by side. A person's rejection goes back to the step that wrote the work."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace

from pydantic import JsonValue

from crewline.engine.attempts import may_restart
from crewline.engine.context import Cursor, Work
from crewline.engine.rework.rounds import send_back
from crewline.engine.signals import Failed, Returned, Waiting
from crewline.model.base import Record
from crewline.model.proof import Objection
from crewline.model.syntax.templates import as_template, is_true, names
from crewline.model.workflow import AgentStep, CallStep, Step, shows
from crewline.process.threads import to_the_end

Interpret = Callable[[Cursor, Work, Step], Awaitable[JsonValue]]
Arm = Callable[[Cursor, Work], Awaitable[JsonValue]]


class Condition(Record):
    holds: bool


async def run_steps(outer: Cursor, work: Work, steps: Sequence[Step], interpret: Interpret) -> JsonValue:
    """Run the steps in order, and return the last step's result."""
    ran: dict[int, Step] = {}
    rejections = dict.fromkeys(range(len(steps)), outer.rejection)
    position, results = 0, outer.frame.results
    while position < len(steps):
        step = steps[position]
        authors = {index: each for index, each in ran.items() if outer.run.crew.has_author([each])}
        at = replace(
            outer,
            step=step.id,
            earlier_steps=[*ran.values()],
            has_author=outer.has_author or bool(authors),
            rejection=rejections.pop(position, ""),
        )
        try:
            if await _condition_holds(at, step.condition):
                results[step.id], ran[position] = await interpret(at, work, step), step
            else:
                results[step.id] = {}
            position += 1
        except Returned as returned:
            if not authors:  # an enclosing list of steps may have an author
                raise returned if outer.has_author else Failed(f"rejected: {returned}") from None
            outer.run.progress.reworked.discard(str(returned))
            addressed = _addressed(authors, step, position)
            rejections |= dict.fromkeys(addressed, str(returned))
            position = addressed.start
            ran = {index: each for index, each in ran.items() if index < position}
            with may_restart(at, work):
                send_back(at, work, [Objection.rejection(str(returned))])
    return results[steps[-1].id]


def _addressed(authors: dict[int, Step], rejected: Step, position: int) -> range:
    """The positions of the steps that a rejection is meant for.

    The list runs again from the first of them.
    """
    if shown := [index for index, step in authors.items() if shows(rejected, step)]:
        return range(shown[-1], shown[-1] + 1)
    direct = [index for index, step in authors.items() if isinstance(step, AgentStep | CallStep)]
    return range(max(direct or authors), position + 1)


async def _condition_holds(at: Cursor, condition: str | None) -> bool:
    if condition is None:
        return True

    def evaluate() -> Condition:
        return Condition(holds=is_true(condition, at.values()))

    # Of the values that templates read, only `run` can differ between two interpretations.
    if "run" not in names(as_template(condition)):
        return evaluate().holds
    return (await at.run.ledger.checkpoint(at.key("if"), Condition, evaluate)).holds


async def side_by_side(at: Cursor, work: Work, path: str, arms: Iterable[Arm], most: int) -> list[JsonValue]:
    """Run up to `most` arms at once, and return their results.

    Each arm goes as far as it can, so that an arm that waits or fails does not waste the calls of the others.
    """
    slots = asyncio.Semaphore(most)

    late_changes = at.history.late_changes

    async def run_arm(arm: Arm) -> JsonValue:
        async with slots:
            own = at.arm(path)
            own.history.late_changes = late_changes
            try:
                return await arm(own, Work(work.base, work.commit, work.tier, passed=work.passed))
            finally:
                at.history.late_changes += own.history.late_changes - late_changes

    running = [asyncio.create_task(run_arm(arm)) for arm in arms]
    try:
        await asyncio.wait(running)
    finally:
        for each in running:
            each.cancel()
        await to_the_end(asyncio.gather(*running, return_exceptions=True))
    errors = [error for each in running if (error := each.exception())]
    if errors and all(isinstance(error, Returned) for error in errors):
        raise Returned("\n\n".join(map(str, errors)))
    if errors:
        # A failure comes first, then a wait. A rejection goes back only once no arm waits, since deciding
        # the waiting arm's item would otherwise have no effect.
        raise min(errors, key=lambda error: (isinstance(error, Returned), isinstance(error, Waiting)))
    at.history.objections = []
    return [each.result() for each in running]
