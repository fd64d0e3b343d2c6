"""`run`: a command on a clean copy of the work. What it writes there is thrown away."""

from functools import partial

from pydantic import JsonValue

from crewline.engine.calls.following import follow_updates
from crewline.engine.context import Cursor, Work
from crewline.engine.proving.gates import run_gates
from crewline.engine.signals import GaveUp
from crewline.engine.steps.freshness import check_fresh
from crewline.engine.steps.policies import OnFailure, with_policy
from crewline.model.base import Command
from crewline.model.checks import RunCheck
from crewline.model.policy import Policy
from crewline.model.settings import Gate
from crewline.model.text import last_lines
from crewline.model.workflow import RunStep


async def run_step(at: Cursor, work: Work, step: RunStep) -> JsonValue:
    stdin = at.render(step.stdin)

    async def attempt(command: Command) -> JsonValue:
        await check_fresh(at, step)
        gates = [Gate(name=step.id, run=at.fill(command), tests=False)]
        key = at.begin("run")
        await follow_updates(at, work, key)
        ran = (await run_gates(at.run, key, at.task_id, work.commit, gates, stdin=stdin)).runs[0]
        if not ran.green:
            raise GaveUp(f"the step {ran.name} {ran.verdict}.\n{last_lines(ran.tail, 15)}".strip())
        work.passed.commands.append((RunCheck(run=command, stdin=step.stdin), at))
        return {"output": at.run.state.journal.get(ran.log)}

    policy = step.on_failure or (Policy.FALLBACK if step.fallback else Policy.FAIL)
    fallback = partial(attempt, step.fallback) if step.fallback else None
    on_failure = OnFailure(policy, step.max_age_s, fallback, question=f"{at.fill(step.run)}{stdin}")
    return await with_policy(at, work, on_failure, partial(attempt, step.run))
