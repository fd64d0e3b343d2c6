"""`run`: a command on a clean copy of the scope's tree. What it writes there is thrown away."""

from pydantic import JsonValue

from crewline.engine.gates import run_gates
from crewline.engine.scope import Scope
from crewline.engine.signals import Failed
from crewline.model.base import Command
from crewline.model.settings import Gate
from crewline.model.templates import render
from crewline.model.text import last_lines
from crewline.model.workflow import RunStep


def filled(command: Command, scope: Scope) -> Command:
    """Text for the shell is never templated, so nothing can be injected into it."""
    return command if isinstance(command, str) else [render(word, scope.values()) for word in command]


async def run_step(scope: Scope, step: RunStep) -> JsonValue:
    gates, stdin = [Gate(name=step.id, run=filled(step.run, scope))], render(step.stdin, scope.values())
    outcome = await run_gates(scope.run, scope.key("run"), scope.task_id, scope.commit, gates, stdin=stdin)
    ran = outcome.runs[0]
    if not ran.green:
        raise Failed(f"the step {ran.name} {ran.verdict}.\n{last_lines(ran.tail, 15)}".strip())
    return {"output": scope.run.ledger.journal.get(ran.log)}
