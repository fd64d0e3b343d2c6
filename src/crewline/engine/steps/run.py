"""`run`: a command on a clean copy of the scope's tree. What it writes there is thrown away."""

from functools import partial

from pydantic import JsonValue

from crewline.engine.freshness import check_fresh
from crewline.engine.gates import run_gates
from crewline.engine.policies import Guard, guarded
from crewline.engine.scope import Scope
from crewline.engine.signals import GaveUp
from crewline.model.base import Command
from crewline.model.policy import Policy
from crewline.model.settings import Gate
from crewline.model.syntax.templates import render
from crewline.model.text import last_lines
from crewline.model.workflow import RunStep


def filled(command: Command, scope: Scope) -> Command:
    """Text for the shell is never templated, so nothing can be injected into it."""
    return command if isinstance(command, str) else [render(word, scope.values()) for word in command]


async def run_step(scope: Scope, step: RunStep) -> JsonValue:
    stdin = render(step.stdin, scope.values())

    async def attempt(command: Command) -> JsonValue:
        await check_fresh(scope, step)
        gates = [Gate(name=step.id, run=filled(command, scope), tests=False)]
        outcome = await run_gates(
            scope.run, scope.key("run"), scope.task_id, scope.commit, gates, stdin=stdin
        )
        ran = outcome.runs[0]
        if not ran.green:
            raise GaveUp(f"the step {ran.name} {ran.verdict}.\n{last_lines(ran.tail, 15)}".strip())
        return {"output": scope.run.ledger.journal.get(ran.log)}

    policy = step.on_failure or (Policy.FALLBACK if step.fallback else Policy.FAIL)
    fallback = partial(attempt, step.fallback) if step.fallback else None
    guard = Guard(policy, step.max_age_s, fallback, subject=f"{filled(step.run, scope)}{stdin}")
    return await guarded(scope, guard, partial(attempt, step.run))
