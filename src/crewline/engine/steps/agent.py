"""`agent`: a role works until its checks pass."""

from dataclasses import replace
from functools import partial

from pydantic import JsonValue

from crewline.engine.context import Assignment, Cursor, Result, Work
from crewline.engine.landing.branch import BranchLander
from crewline.engine.landing.submitting import submit
from crewline.engine.rework.checks import changed_files
from crewline.engine.rework.loop import take_edit, work_until
from crewline.engine.rework.rounds import send_back
from crewline.engine.steps.freshness import check_fresh
from crewline.engine.steps.policies import OnFailure, with_policy
from crewline.model.contracts import Contract
from crewline.model.events import Drafted
from crewline.model.policy import Policy
from crewline.model.workflow import AgentStep


async def agent_step(at: Cursor, work: Work, step: AgentStep) -> JsonValue:
    roles = at.run.crew.roles
    role, step_policy = roles[step.agent], step.on_failure or (Policy.FALLBACK if step.fallback else None)
    if at.attempt.is_given:  # skipping the step would land a person's work unchecked
        step_policy = Policy.ASK
    policy, fallback = step_policy or role.policy, None

    async def done_by(name: str, for_calls: Policy, for_checks: Policy) -> JsonValue:
        await check_fresh(at, step)
        cast = step.model_copy(update={"agent": name, "on_failure": for_calls})
        return (await _do(replace(at, on_stuck=for_checks), work, cast)).fields

    if stand_in := step.fallback or role.fallback:
        last_resort = Policy.FAIL if roles[stand_in].on_failure is Policy.FAIL else Policy.ASK
        fallback = partial(done_by, stand_in, last_resort, last_resort)
    question = at.render(step.prompt) if policy is Policy.LAST_GOOD else ""
    on_failure = OnFailure(policy, step.max_age_s or role.max_age_s, fallback, question, has_author=True)
    # A role's policy covers only its failed calls. The step's policy also covers checks that keep failing.
    attempt = partial(done_by, step.agent, policy, step_policy or Policy.ASK)
    return await with_policy(at, work, on_failure, attempt)


async def edit_result(at: Cursor, work: Work, step: AgentStep, result: Result, text: str) -> Result:
    """Replace a finished step's result with a person's edited version."""
    result.edit(text, at.run.progress.landed)
    work, assignment = work if at.task else Work.on(await at.head()), Assignment.of(at, step)
    await take_edit(at, work, assignment, result)
    return result if at.task else await _land(at, work, assignment, result)


async def _do(at: Cursor, work: Work, step: AgentStep) -> Result:
    assignment = Assignment.of(at, step)
    result = await work_until(at, work, assignment)
    if at.task is None:
        return await _with_amendments(at, work, step, await _land(at, work, assignment, result))
    brief = assignment.brief
    writes_code = brief.contract in at.run.crew.contracts and brief.role.may_write(brief.contract)
    # The checks of other roles are about a document and not the tree, so a mend does not repeat them.
    if brief.contract == Contract.WORK or writes_code:
        work.passed.assignments.append(assignment)
        work.passed.commands.clear()  # they checked an earlier state, such as tests that had to fail
    return result


async def _land(at: Cursor, work: Work, assignment: Assignment, result: Result) -> Result:
    """Land the change of a step outside any task. Returns a new result if the work had to be mended."""
    landing = replace(at, author=assignment.brief.role.name)
    while await changed_files(at, work) and (objections := await submit(landing, work, BranchLander())):
        send_back(at, work, objections)
        result = await work_until(at, work, assignment)
    at.run.progress.saved_files |= work.files.saved
    return result


async def _with_amendments(at: Cursor, work: Work, step: AgentStep, result: Result) -> Result:
    """Record a document, and apply a person's amendments. The steps after an amendment run again."""
    run = at.run
    while result.text is not None:
        key, is_spec = at.key("draft"), bool(result.criteria) and not at.in_arm
        draft = Drafted(key=key, step=step.id, text=result.text, criteria=result.criteria, amendable=is_spec)
        run.ledger.record(draft)
        amendment = next((each for each in run.state.amendments if each.key == key), None)
        if amendment is None:
            break
        run.progress.amendment = amendment
        result = await edit_result(at, work, step, result, amendment.text)
    return result
