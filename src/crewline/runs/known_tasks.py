"""The task lists that can be read when a run starts."""

from collections.abc import Mapping
from pathlib import Path

from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.syntax.templates import BadTemplate, as_template, is_true, names
from crewline.model.task import Task, check_graph
from crewline.model.tasklist import listed, reads
from crewline.model.workflow import TasksStep, Workflow
from crewline.runs.order import Order
from crewline.runs.task_sources import tasks_at


def known_tasks(
    repo: Repository, base: str, workflow: Workflow, order: Order, values: Mapping[str, object]
) -> dict[str, list[Task]]:
    known: dict[str, list[Task]] = {}
    for step in workflow.steps:
        if not isinstance(step, TasksStep) or not reads(step) <= values.keys():
            continue
        if "input" in reads(step) and not order.text.strip():
            raise BadInput(f"the workflow {order.workflow} needs TEXT. {workflow.description}")
        try:
            if step.condition is not None and not _may_hold(step.condition, values):
                continue
            found = listed(step, values)
        except BadTemplate as error:
            raise BadInput(str(error)) from None
        known[step.id] = tasks_at(repo, base, Path(found)) if isinstance(found, str) else found
    check_graph([task for tasks in known.values() for task in tasks])
    if order.once and not known:
        raise BadInput(
            f"--once takes the next task of a ready list, and the workflow {order.workflow} has none."
        )
    return {step: _next_only(tasks) if order.once else tasks for step, tasks in known.items()}


def _may_hold(condition: str, values: Mapping[str, object]) -> bool:
    return not names(as_template(condition)) <= values.keys() or is_true(condition, values)


def _next_only(tasks: list[Task]) -> list[Task]:
    done = {task.id for task in tasks if task.done}
    first = next((task for task in tasks if not task.done and set(task.depends_on) <= done), None)
    return [task for task in tasks if task.done or task is first]
