"""`agent`: a role works until its checks pass."""

from functools import partial

from pydantic import JsonValue

from crewline.engine.freshness import check_fresh
from crewline.engine.landing import land_step
from crewline.engine.policies import Guard, guarded
from crewline.engine.results import Result, edited, texts
from crewline.engine.rework import store, work_until
from crewline.engine.scope import Scope
from crewline.model.events import Drafted
from crewline.model.policy import Policy
from crewline.model.syntax.templates import render
from crewline.model.workflow import AgentStep


async def agent_step(scope: Scope, step: AgentStep) -> JsonValue:
    role = scope.run.frozen.crew.roles[step.agent]
    own_policy = step.on_failure or (Policy.FALLBACK if step.fallback else None)
    stand_in, policy = step.fallback or role.fallback, own_policy or role.policy

    async def by(name: str, for_calls: Policy, for_checks: Policy) -> JsonValue:
        taken, scope.policy = step.model_copy(update={"agent": name, "on_failure": for_calls}), for_checks
        try:
            await check_fresh(scope, step)
            result = await work_until(scope, taken)
            # A task lands when all its steps are through. Outside one, each step's change lands by itself.
            return (
                result
                if scope.task
                else await _amended(scope, taken, await land_step(scope, taken) or result)
            )
        finally:
            scope.policy = Policy.ASK

    # A role's policy is about its calls. Only the step's own also covers checks that keep saying no.
    subject = render(step.prompt, scope.values()) if policy is Policy.LAST_GOOD else ""
    last_resort = (
        Policy.FAIL
        if stand_in and scope.run.frozen.crew.roles[stand_in].on_failure is Policy.FAIL
        else Policy.ASK
    )
    fallback = partial(by, stand_in, last_resort, last_resort) if stand_in else None
    guard = Guard(policy, step.max_age_s or role.max_age_s, fallback, subject)
    return await guarded(scope, guard, partial(by, step.agent, policy, own_policy or Policy.ASK))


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
