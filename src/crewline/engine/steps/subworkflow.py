"""`workflow`: another workflow, as part of this run."""

from pydantic import JsonValue

from crewline.engine.context import Cursor, Frame, Work
from crewline.engine.sequence import Interpret, run_steps
from crewline.model.inputs import bind
from crewline.model.syntax.templates import evaluate
from crewline.model.workflow import CallStep


async def subworkflow_step(at: Cursor, work: Work, step: CallStep, interpret: Interpret) -> JsonValue:
    workflow, values = at.run.crew.workflows[step.workflow], at.values()
    given = step.given | {name: evaluate(v, values) for name, v in step.given.items() if isinstance(v, str)}
    inputs, autonomy = bind(step.workflow, workflow.inputs, given), at.frame.autonomy | {workflow.autonomy}
    inner = at.inside(at.inner_path(), Frame(step.workflow, at.render(step.input), inputs, autonomy))
    last = await run_steps(inner, work, workflow.steps, interpret)
    return {name: evaluate(each, inner.values()) for name, each in workflow.output.items()} or last
