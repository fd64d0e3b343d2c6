"""Warns of open work in a task list that a run will not do, because of how the list marks it."""

import re
from collections.abc import Mapping
from pathlib import Path

from crewline.model.task import OWN_FORMAT, Task
from crewline.model.tasklist import listed
from crewline.model.text import some
from crewline.model.workflow import TasksStep, Workflow
from crewline.tasklists.formats import FORMATS
from crewline.tasklists.read import read_tasks


def set_aside(workflow: Workflow, values: Mapping[str, object], taken: Mapping[str, list[Task]]) -> list[str]:
    """Warnings about open work that the run leaves out. `taken` is what `tasks_at` returned, by step."""
    warnings = []
    for step in workflow.steps:
        kept = taken.get(step.id, [])
        # Our own format can't set a task aside, so its files need no second reading.
        if not isinstance(step, TasksStep) or all(task.format == OWN_FORMAT for task in kept):
            continue
        path = str(listed(step, values))
        every = read_tasks(Path(path))
        # A task that is only a heading, such as 2 above 2.1, is skipped too. No work is lost with it.
        covered = {task.id for task in kept} | {task.id.rpartition(".")[0] for task in every}
        covered |= {task.parent for task in every if task.parent}
        if names := [task.id for task in every if task.skipped and task.id not in covered]:
            warnings.append(
                f"{path} marks tasks as skipped, cancelled or deferred, "
                f"so they are left out of this run: {some(names, 20)}"
            )
        if names := [task.id for task in every if task.done and _has_open_step(task)]:
            warnings.append(
                f"{path} marks tasks as done that have open steps, "
                f"which are left out of this run: {some(names, 20)}"
            )
        if file := every[0].file:
            warnings += FORMATS[every[0].format].warnings(Path(file).read_bytes(), file)
    return warnings


def _has_open_step(task: Task) -> bool:
    """Whether the task's text has an unticked step.

    In a checklist only optional steps count, since any other open step keeps the task open.
    """
    steps = {"checklist": r"^ +[-*+] \[ \]\\?\* ", "backlog": r"^## \[ \] "}
    return re.search(steps.get(task.format, r"^ *[-*+] \[ \]"), task.body, re.MULTILINE) is not None
