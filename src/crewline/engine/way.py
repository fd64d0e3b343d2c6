"""The way of one task, from ready to landed."""

from urllib.parse import quote

from crewline.engine.forge import issues
from crewline.engine.landing import land_task, lean
from crewline.engine.scope import Scope
from crewline.engine.sequence import Interpret, run_steps
from crewline.model.decisions import ItemKind
from crewline.model.task import Task
from crewline.model.workflow import AgentStep, TasksStep


async def build(outer: Scope, step: TasksStep, task: Task, interpret: Interpret) -> None:
    run, path = outer.run, f"{outer.path}{step.id}/{quote(task.id, safe='')}/"
    scope = Scope(run, path, outer.frame, task, results=dict(outer.results), tier=task.tier, step="_start")
    scope.made = dict(outer.made)
    scope.by_pull = step.land == "pull_request" and run.writes_to_forge
    await issues.refresh(scope, task)
    if (now := scope.task or task).needs_person:
        scope.guidance.append(scope.ask(ItemKind.APPROVAL, f"Start {now.id}: {now.title}?\n{now.body}").text)
        await issues.refresh(scope, task)  # that may have taken days
    await scope.start_from_head()
    *first, last = step.each
    await run_steps(
        scope, [*first, lean(scope, last, step.mend) if isinstance(last, AgentStep) else last], interpret
    )
    scope.step = "_land"
    await land_task(scope, step.each, step.mend)
