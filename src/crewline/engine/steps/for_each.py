"""`for_each`: the same steps for each item of a list."""

from dataclasses import replace
from functools import partial

from pydantic import JsonValue

from crewline.engine.scope import Scope
from crewline.engine.sequence import Interpret, run_steps, side_by_side
from crewline.engine.signals import Failed
from crewline.engine.steps.parallel import in_turn
from crewline.model.syntax.templates import evaluate
from crewline.model.workflow import ForEachStep

MOST_ITEMS = 1000


async def for_each_step(scope: Scope, step: ForEachStep, interpret: Interpret) -> JsonValue:
    items = evaluate(step.for_each, scope.values()) if isinstance(step.for_each, str) else step.for_each
    if not isinstance(items, list) or len(items) > MOST_ITEMS:
        raise Failed(f'the step "{step.id}" needs a list of up to {MOST_ITEMS} items, and got {items!r:.80}.')
    place, frame = scope.place(), scope.frame

    async def one(own: Scope, index: int, item: JsonValue) -> JsonValue:
        inner = replace(frame, loop={"item": item, "index": index})
        with own.inside(f"{place}{index}/", inner, dict(own.results)):
            await run_steps(own, step.steps, interpret)
            return {"item": item} | {each.id: own.results[each.id] for each in step.steps}

    numbered = list(enumerate(items, start=1))
    if step.at_once == 1 or not items or in_turn(scope, step.steps):
        return {"results": [await one(scope, *each) for each in numbered]}
    works = (partial(one, scope.fork(place, frame), *each) for each in numbered)
    return {"results": await side_by_side(works, step.at_once)}
