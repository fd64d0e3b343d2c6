"""`require.fresh_s`: a step refuses earlier results that have grown stale, as during a long wait."""

import re
import time

from crewline.engine.scope import Scope
from crewline.engine.signals import GaveUp
from crewline.model.base import Record
from crewline.model.workflow import WorkingStep


class Moment(Record):
    at: float


async def moment(scope: Scope, name: str) -> float:
    async def now() -> Moment:
        return Moment(at=time.time())

    return (await scope.run.ledger.step(scope.key(name), Moment, now)).at


async def stamp(scope: Scope) -> None:
    """The present step has just given its result."""
    if scope.run.frozen.crew.minds_freshness:
        scope.made[scope.step] = await moment(scope, "made") - scope.age_s
    scope.age_s = 0


async def check_fresh(scope: Scope, step: WorkingStep) -> None:
    if (most := step.require.fresh_s) is None:
        return
    now, templates = await moment(scope, "read"), step.model_dump_json()
    for id_, made in scope.made.items():
        if now - made > most and re.search(rf"steps(\.|\[\W+){re.escape(id_)}\b", templates):
            raise GaveUp(
                f"the result of {id_} is stale: {now - made:.0f} s old, and {step.id} allows {most:g} s."
            )
