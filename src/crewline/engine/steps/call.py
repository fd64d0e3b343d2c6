"""`workflow`: another workflow, as part of this run."""

from pydantic import JsonValue

from crewline.engine.scope import Frame, Scope
from crewline.engine.sequence import Interpret, run_steps
from crewline.model.inputs import bind
from crewline.model.syntax.templates import evaluate, render
from crewline.model.workflow import CallStep


async def call_step(scope: Scope, step: CallStep, interpret: Interpret) -> JsonValue:
    workflow, values = scope.run.frozen.crew.workflows[step.workflow], scope.values()
    given = {
        name: evaluate(each, values) if isinstance(each, str) else each for name, each in step.given.items()
    }
    frame = Frame(
        step.workflow,
        render(step.input, values),
        bind(step.workflow, workflow.inputs, given),
        scope.frame.autonomy | {workflow.autonomy},
    )
    with scope.inside(scope.place(), frame, results={}):
        last = await run_steps(scope, workflow.steps, interpret)
        return {name: evaluate(each, scope.values()) for name, each in workflow.output.items()} or last
