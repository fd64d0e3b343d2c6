"""The task lists that can be read when a run starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from crewline.model.errors import BadInput, suggestion
from crewline.model.syntax.templates import BadTemplate, as_template, is_true, names
from crewline.model.task import Task, check_graph
from crewline.model.tasklist import listed, reads
from crewline.model.text import some
from crewline.model.workflow import TasksStep, Workflow
from crewline.runs.order import Order
from crewline.runs.project import Project
from crewline.runs.task_sources import tasks_at


def known_tasks(
    project: Project, base: str, workflow: Workflow, order: Order, values: Mapping[str, object]
) -> dict[str, list[Task]]:
    """The tasks of each `tasks` step whose list needs no earlier step's result, by step."""
    known: dict[str, list[Task]] = {}
    for step in workflow.steps:
        if not isinstance(step, TasksStep) or not reads(step) <= values.keys():
            continue
        if "input" in reads(step) and not order.text.strip():
            raise BadInput(f"the workflow {order.workflow} needs TEXT. {workflow.description}")
        try:
            if step.condition is not None and not _may_be_true(step.condition, values):
                continue
            found = listed(step, values)
        except BadTemplate as error:
            raise BadInput(str(error)) from None
        known[step.id] = tasks_at(project, base, Path(found)) if isinstance(found, str) else found
    check_graph([task for tasks in known.values() for task in tasks])
    return known


def select_tasks(known: dict[str, list[Task]], order: Order) -> dict[str, list[Task]]:
    """The tasks that `--only` and `--once` leave."""
    if not known and (order.once or order.only is not None):
        flag = "--once takes the next task" if order.only is None else "--only picks tasks"
        raise BadInput(
            f"{flag} from a list that exists before the run, and the workflow {order.workflow} has none."
        )
    if order.only is not None:
        known = _with_dependencies(known, order.only)
    return {step: _next_only(tasks) if order.once else tasks for step, tasks in known.items()}


def _with_dependencies(known: dict[str, list[Task]], typed: Sequence[str]) -> dict[str, list[Task]]:
    by_id = {task.id: task for tasks in known.values() for task in tasks}
    # An id is any text, so it may contain a comma itself.
    named = [id_ for each in typed for id_ in ([each] if each in by_id else map(str.strip, each.split(",")))]
    if not (wanted := list(dict.fromkeys(filter(None, named)))):
        raise BadInput(f"--only needs the id of a task: {some(list(by_id), 20)}")
    for id_ in (each for each in wanted if each not in by_id):
        hint = suggestion(id_, by_id) or f" Its tasks are: {some(list(by_id), 20)}"
        raise BadInput(f'--only: the list has no task "{id_}".{hint}')
    kept = set(wanted)
    for id_ in wanted:  # the loop appends each task's dependencies, and so visits those too
        needed = [] if by_id[id_].done else [each for each in by_id[id_].depends_on if each not in kept]
        kept.update(needed)
        wanted += needed
    return {
        step: [
            task.model_copy(update={"depends_on": [id_ for id_ in task.depends_on if id_ in kept]})
            for task in tasks
            if task.id in kept
        ]
        for step, tasks in known.items()
    }


def _may_be_true(condition: str, values: Mapping[str, object]) -> bool:
    """True also if the condition reads something that is not known yet."""
    return not names(as_template(condition)) <= values.keys() or is_true(condition, values)


def _next_only(tasks: list[Task]) -> list[Task]:
    """The tasks that are done, and the first one that is ready."""
    done = {task.id for task in tasks if task.done}
    first = next((task for task in tasks if not task.done and set(task.depends_on) <= done), None)
    return [task for task in tasks if task.done or task is first]
