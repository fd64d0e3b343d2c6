"""`agent`: a role works until its checks pass."""

from pydantic import JsonValue

from crewline.engine.landing import land
from crewline.engine.rework import work_until
from crewline.engine.scope import Scope
from crewline.model.workflow import AgentStep


async def agent_step(scope: Scope, step: AgentStep) -> JsonValue:
    result = await work_until(scope, step)
    # A task lands when all its steps are through. Outside one, each step's change lands by itself.
    if scope.task is None and scope.run.repo.changed(scope.base, scope.commit):
        await land(scope, [step], mend=step.agent)
    return result
