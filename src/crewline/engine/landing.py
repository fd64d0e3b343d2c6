"""Takes finished work through the merge queue, and has what that finds mended."""

from collections.abc import Sequence

from crewline.engine.checks import approval
from crewline.engine.merge_queue import submit
from crewline.engine.rework import send_back, work_until
from crewline.engine.scope import Scope
from crewline.model.proof import Objection
from crewline.model.workflow import AgentStep, Check, TaskStep


def lean(scope: Scope, step: AgentStep, mend: str) -> AgentStep:
    """Without a last proof that the queue would only repeat, with the same role to mend it."""
    until = [check for check in step.until if check != "reviews" or scope.run.settings.review]
    if until[-1:] == ["proof"] and step.agent == mend and not (scope.task and scope.task.needs_person):
        return step.model_copy(update={"until": until[:-1]})
    return step


async def land(scope: Scope, steps: Sequence[TaskStep], mend: str) -> None:
    # What is mended is new code, so it passes the same checks of the tree again.
    checks: list[Check] = []
    for step in steps:
        if isinstance(step, AgentStep) and scope.run.frozen.crew.roles[step.agent].is_author:
            checks += [check for check in step.until if check not in checks and not hasattr(check, "approve")]
    prompt = next(
        (step.prompt for step in steps[::-1] if isinstance(step, AgentStep) and step.agent == mend), ""
    )
    mending = lean(scope, AgentStep(id="mend", agent=mend, prompt=prompt, until=checks), mend)
    while found := _sign_off(scope) or await submit(scope):
        send_back(scope, found)
        await work_until(scope, mending)


def _sign_off(scope: Scope) -> list[Objection]:
    if not (scope.task and scope.task.needs_person):
        return []
    change = scope.run.repo.diff(scope.base, scope.commit, "--stat=100,,30")
    return approval(scope, f"Land {scope.task.id}: {scope.task.title}?\n{scope.summary}\n{change}")
