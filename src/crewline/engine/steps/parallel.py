"""`parallel`: steps side by side."""

from collections.abc import Sequence
from functools import partial

from pydantic import JsonValue

from crewline.engine.scope import Scope
from crewline.engine.sequence import Interpret, run_steps, side_by_side
from crewline.model.workflow import ParallelStep, Step


async def parallel_step(scope: Scope, step: ParallelStep, interpret: Interpret) -> JsonValue:
    place = scope.place()
    if in_turn(scope, step.parallel):
        with scope.inside(place, scope.frame, scope.results):
            await run_steps(scope, step.parallel, interpret)
    else:
        forks = [scope.fork(place, scope.frame) for _ in step.parallel]
        works = (
            partial(run_steps, fork, [each], interpret)
            for fork, each in zip(forks, step.parallel, strict=True)
        )
        await side_by_side(works, len(forks))
        before = dict(scope.results)
        for fork in forks:
            scope.results |= {
                id_: each for id_, each in fork.results.items() if before.get(id_, fork) is not each
            }
    return {each.id: scope.results[each.id] for each in step.parallel}


def in_turn(scope: Scope, steps: Sequence[Step]) -> bool:
    """A task has one tree. Outside one, each step has its own, and the merge queue joins them."""
    return bool(scope.task) and scope.run.frozen.crew.writes(steps)
