"""A red gate's own `fix` command costs nothing, so it comes before any model."""

from crewline.engine.gates import run_gates
from crewline.engine.scope import Scope
from crewline.model.proof import Objection
from crewline.model.settings import Gate


async def fixed(scope: Scope, objections: list[Objection]) -> bool:
    """Whether it changed the work. Many fixers exit 1 when they did, so only the gate can judge them."""
    red = {each.gate for each in objections}
    fixers = [
        Gate(name=f"{gate.name} fix", run=gate.fix, tests=False, serial=gate.serial)
        for gate in scope.run.settings.gates
        if gate.fix and gate.name in red
    ]
    if not fixers:
        return False
    before = scope.commit
    outcome = await run_gates(scope.run, scope.key("fix"), scope.task_id, before, fixers, keep=True)
    scope.move(scope.base, outcome.commit or before)
    return scope.commit != before
