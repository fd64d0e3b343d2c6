"""`parallel`: steps side by side."""

from collections.abc import Sequence
from functools import partial

from pydantic import JsonValue

from crewline.engine.context import Cursor, Work
from crewline.engine.sequence import Interpret, run_steps, side_by_side
from crewline.model.workflow import ParallelStep, Step


async def parallel_step(at: Cursor, work: Work, step: ParallelStep, interpret: Interpret) -> JsonValue:
    path, results, before = at.inner_path(), at.frame.results, dict(at.frame.results)
    new: dict[str, JsonValue] = {}

    async def run_arm(inner: Step, arm: Cursor, own_work: Work) -> JsonValue:
        result = await run_steps(arm, own_work, [inner], interpret)
        # An arm may be a `parallel` itself, and so give more results than its own.
        new.update({id_: each for id_, each in arm.frame.results.items() if before.get(id_, arm) is not each})
        return result

    if share_a_tree(at, step.parallel):
        await run_steps(at.inside(path, at.frame), work, step.parallel, interpret)
    else:
        arms = [partial(run_arm, each) for each in step.parallel]
        await side_by_side(at, work, path, arms, len(arms))
        results.update(new)
    return {each.id: results[each.id] for each in step.parallel}


def share_a_tree(at: Cursor, steps: Sequence[Step]) -> bool:
    """Whether the steps must run one after another, because they would write to a task's single tree.

    Outside a task each step has its own tree, and the merge queue joins them.
    """
    return bool(at.task) and at.run.crew.writes(steps)
