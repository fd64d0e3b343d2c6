"""Turns the value of a `tasks` step into tasks."""

import itertools
from collections.abc import Collection, Mapping, Sequence

from pydantic import ValidationError

from crewline.model.errors import BadInput
from crewline.model.syntax.templates import evaluate, names, render
from crewline.model.task import Task, TaskSpec, check_graph
from crewline.model.titles import title_of
from crewline.model.workflow import TasksStep

_TEMPLATED = ("id", "title", "body")


def reads(step: TasksStep) -> frozenset[str]:
    """The template names that its list depends on."""
    if isinstance(step.tasks, str):
        return names(step.tasks)
    return frozenset().union(*(names(str(task.get(key, ""))) for task in step.tasks for key in _TEMPLATED))


def listed(step: TasksStep, values: Mapping[str, object], landed: Collection[str] = ()) -> str | list[Task]:
    """The tasks, or the path to read them from."""
    if isinstance(step.tasks, str):
        found = evaluate(step.tasks, values)
        return as_tasks(step.id, found, landed) if isinstance(found, list) else str(found)
    filled = [
        {**task, **{key: render(str(task[key]), values) for key in _TEMPLATED if key in task}}
        for task in step.tasks
    ]
    return as_tasks(step.id, filled, landed)


def as_tasks(step: str, items: Sequence[object], landed: Collection[str]) -> list[Task]:
    try:
        specs = [TaskSpec.model_validate(item) for item in items]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise BadInput(f'a task of the step "{step}" is not valid: {place}: {first["msg"]}') from None
    if not specs and not landed:
        raise BadInput(f'the step "{step}" has no tasks.')
    titled = (spec.model_dump() | {"title": spec.title or title_of(spec.body) or spec.id} for spec in specs)
    tasks = [Task.model_validate(fields) for fields in titled]
    check_graph(tasks, landed)
    return tasks


def with_unused_ids(tasks: list[Task], used: Collection[str]) -> list[Task]:
    """An id means one task in a whole run, so one that is already used gets a number."""
    ids, taken = {}, {*used, *(task.id for task in tasks)}
    for old in (task.id for task in tasks if task.id in used):
        ids[old] = next(f"{old}-{n}" for n in itertools.count(2) if f"{old}-{n}" not in taken)
        taken.add(ids[old])
    # A task that names its own id builds on the earlier task of that id.
    needs = {t.id: [ids.get(d, d) if d != t.id else d for d in t.depends_on] for t in tasks}
    return [t.model_copy(update={"id": ids.get(t.id, t.id), "depends_on": needs[t.id]}) for t in tasks]
