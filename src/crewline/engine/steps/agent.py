"""`agent`: a role works until its checks pass."""

from pydantic import JsonValue

from crewline.engine.landing import land_step
from crewline.engine.results import Result, edited, texts
from crewline.engine.rework import store, work_until
from crewline.engine.scope import Scope
from crewline.model.events import Drafted
from crewline.model.workflow import AgentStep


async def agent_step(scope: Scope, step: AgentStep) -> JsonValue:
    result = await work_until(scope, step)
    # A task lands when all its steps are through. Outside one, each step's change lands by itself.
    if scope.task is None:
        result = await _amended(scope, step, await land_step(scope, step) or result)
    return result


async def revised(scope: Scope, step: AgentStep, result: Result, text: str) -> Result:
    """A person's own version of a finished step's result."""
    result = edited(result, text, scope.landed)
    if scope.task is None:
        await scope.start_afresh()
    await store(scope, step, result)
    if scope.task is None:
        result = await land_step(scope, step) or result
    return result


async def _amended(scope: Scope, step: AgentStep, result: Result) -> Result:
    """After an amendment, all later steps have new keys, and so run afresh."""
    run = scope.run
    while isinstance(text := result.get("text"), str):
        key, criteria = scope.key("draft"), texts(result.get("criteria"))
        is_spec = bool(criteria) and not scope.is_branch
        run.ledger.record(Drafted(key=key, step=step.id, text=text, criteria=criteria, amendable=is_spec))
        if not (amendment := run.ledger.amendments.get(key)):
            break
        run.amendment, run.epoch = amendment, f"v{amendment.number + 1}/"
        result = await revised(scope, step, result, amendment.text)
    return result
