"""`require.fresh_s`: a step refuses earlier results that have grown stale, as during a long wait."""

import time

from crewline.engine.context import Cursor
from crewline.engine.signals import GaveUp
from crewline.model.base import Record
from crewline.model.workflow import WorkingStep, reads_result


class Moment(Record):
    at: float


async def record_result_time(at: Cursor) -> None:
    """Record when the current step's result was made."""
    if at.run.crew.minds_freshness:
        at.history.made_at[at.step] = await _now(at, "made") - at.history.reused_age_s
    at.history.reused_age_s = 0


async def check_fresh(at: Cursor, step: WorkingStep) -> None:
    if (most := step.require.fresh_s) is None:
        return
    now = await _now(at, "read")
    for id_, made in at.history.made_at.items():
        age = now - made
        if age > most and reads_result(step, id_):
            raise GaveUp(
                f"the result of {id_} is stale: it is {age:.0f} s old, "
                f"and `require.fresh_s` of the step {step.id} allows {most:g} s."
            )


async def _now(at: Cursor, name: str) -> float:
    return (await at.run.ledger.checkpoint(at.key(name), Moment, lambda: Moment(at=time.time()))).at
