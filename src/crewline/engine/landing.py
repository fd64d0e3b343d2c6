"""Takes finished work through the merge queue, and has what that finds mended."""

from collections.abc import Sequence

from crewline.engine.approvals import ask_approval, rejection
from crewline.engine.merge_queue import submit
from crewline.engine.results import Result
from crewline.engine.rework import send_back, work_until
from crewline.engine.scope import Scope
from crewline.model.checks import ApproveCheck, Check
from crewline.model.proof import Objection
from crewline.model.workflow import AgentStep, ApproveStep, Step
from crewline.process.threads import blocking


def lean(scope: Scope, step: AgentStep, mend: str) -> AgentStep:
    """Without a last proof that the queue would only repeat, with the same role to mend it."""
    until = [check for check in step.until if check != "reviews" or scope.run.settings.review]
    if until[-1:] == ["proof"] and step.agent == mend and not (scope.task and scope.task.needs_person):
        return step.model_copy(update={"until": until[:-1]})
    return step


async def land_step(scope: Scope, step: AgentStep) -> Result | None:
    """Outside a task. Gives the step's new result, if it had to be mended."""
    result = None
    while await blocking(scope.run.repo.changed, scope.base, scope.commit) and (found := await submit(scope)):
        send_back(scope, found)
        result = await work_until(scope, step)
    scope.run.saved |= scope.saved
    return result


async def land_task(scope: Scope, steps: Sequence[Step], mend: str) -> None:
    # What is mended is new code, so it passes the same checks of the tree again.
    ran = [step for step in steps if isinstance(step, AgentStep) and scope.results.get(step.id)]
    checks: list[Check] = []
    for step in ran:
        role = scope.run.frozen.crew.roles[step.agent]
        if step.agent == mend or (role.is_author and role.writes is None):
            checks += [each for each in step.until if each not in [*checks, "red"] and not _asks(each)]
    prompt = next((step.prompt for step in ran[::-1] if step.agent == mend), "")
    mending = lean(scope, AgentStep(id="mend", agent=mend, prompt=prompt, until=checks), mend)
    last = steps[-1]
    was_approved = isinstance(last, ApproveStep) or (last in ran and any(map(_asks, ran[-1].until)))
    is_mended = False
    while found := _sign_off(scope, was_approved and is_mended) or await submit(scope):
        send_back(scope, found)
        await work_until(scope, mending)
        is_mended = True


def _asks(check: Check) -> bool:
    return isinstance(check, ApproveCheck)


def _sign_off(scope: Scope, is_outdated: bool) -> list[Objection]:
    assert scope.task
    if not (scope.task.needs_person or is_outdated):
        return []
    why = " It has changed since it was approved." if is_outdated else ""
    return rejection(
        scope, ask_approval(scope, f"Land {scope.task.id}: {scope.task.title}?{why}\n\n{scope.summary}")
    )
