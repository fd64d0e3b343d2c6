"""`for_each`: the same steps for each item of a list."""

from dataclasses import replace
from functools import partial

from pydantic import JsonValue

from crewline.engine.context import Cursor, Work
from crewline.engine.sequence import Interpret, run_steps, side_by_side
from crewline.engine.signals import Failed
from crewline.engine.steps.parallel import share_a_tree
from crewline.model import keys
from crewline.model.syntax.templates import evaluate
from crewline.model.workflow import ForEachStep

_MOST_ITEMS = 1000


async def for_each_step(at: Cursor, work: Work, step: ForEachStep, interpret: Interpret) -> JsonValue:
    items = evaluate(step.for_each, at.values()) if isinstance(step.for_each, str) else step.for_each
    if not isinstance(items, list) or len(items) > _MOST_ITEMS:
        raise Failed(f'the step "{step.id}" needs a list of up to {_MOST_ITEMS} items, not {items!r:.80}.')
    path = at.inner_path()

    async def run_item(index: int, item: JsonValue, outer: Cursor, own_work: Work) -> JsonValue:
        frame = replace(outer.frame.copy(), loop={"item": item, "index": index})
        await run_steps(outer.inside(keys.item_path(path, index), frame), own_work, step.steps, interpret)
        return {"item": item} | {each.id: frame.results[each.id] for each in step.steps}

    arms = [partial(run_item, index, item) for index, item in enumerate(items, start=1)]
    if step.at_once == 1 or not items or share_a_tree(at, step.steps):
        return {"results": [await arm(at, work) for arm in arms]}
    return {"results": await side_by_side(at, work, path, arms, step.at_once)}
