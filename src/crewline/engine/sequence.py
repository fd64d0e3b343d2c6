"""Runs steps in order, or side by side."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence

from pydantic import JsonValue

from crewline.engine.rework import send_back
from crewline.engine.scope import Scope
from crewline.engine.signals import Failed, Returned, Waiting
from crewline.engine.steps.approve import author_of
from crewline.model.proof import PERSON, Objection
from crewline.model.workflow import Step
from crewline.process.threads import to_the_end

Interpret = Callable[[Scope, Step], Awaitable[JsonValue]]


async def run_steps(scope: Scope, steps: Sequence[Step], interpret: Interpret) -> JsonValue:
    """Gives the last one's result."""
    position = 0
    while position < len(steps):
        step = steps[position]
        scope.step, scope.steps = step.id, steps[:position]
        try:
            scope.results[step.id] = await interpret(scope, step)
            position += 1
        except Returned as returned:
            if (author := author_of(steps[:position], step)) is None:
                raise Failed(f"rejected: {returned}") from None
            position = author
            send_back(scope, [Objection(source=PERSON, text=f"a person rejected it: {returned}")])
    return scope.results[steps[-1].id]


async def side_by_side(works: Iterable[Callable[[], Awaitable[JsonValue]]], most: int) -> list[JsonValue]:
    """Each goes as far as it can, so that one that waits or fails does not waste the others' calls."""
    slots = asyncio.Semaphore(most)

    async def limited(work: Callable[[], Awaitable[JsonValue]]) -> JsonValue:
        async with slots:
            return await work()

    tasks = [asyncio.create_task(limited(work)) for work in works]
    try:
        await asyncio.wait(tasks)
    finally:
        for task in tasks:
            task.cancel()
        await to_the_end(asyncio.gather(*tasks, return_exceptions=True))
    errors = [error for task in tasks if (error := task.exception())]
    if errors:
        raise min(errors, key=lambda error: isinstance(error, Waiting))
    return [task.result() for task in tasks]
