"""Task Master's tasks.json, with or without tags.

The open tasks of every tag are run. With several tags, an id outside `master` is written `tag:3`. A subtask
is a step of its task. Cancelled and deferred tasks are skipped.
"""

import re

from crewline.model.base import Record, Texts
from crewline.model.errors import BadInput
from crewline.model.syntax.yamltext import fold
from crewline.model.task import Task
from crewline.tasklists.jsontext import Value, parse
from crewline.tasklists.ordering import with_implied
from crewline.tasklists.words import DONE, TO_DO

_SKIPPED = ("cancelled", "canceled", "deferred")


class _Subtask(Record):
    title: str = ""
    description: str | None = None
    details: str | None = None
    status: str | None = None
    dependencies: Texts = []


class _Entry(_Subtask):
    id: str
    testStrategy: str = ""
    subtasks: list[_Subtask] = []


def claims(text: str, file: str) -> bool:
    return re.search(r'"tasks"\s*:', text) is not None


def read(data: bytes, file: str) -> list[Task]:
    return with_implied(*_tasks_and_subtask_needs(data, file))


def warnings(data: bytes, file: str) -> list[str]:
    """A warning for each dependency of a subtask that can't be kept, since a task is built in one piece."""
    tasks, implied = _tasks_and_subtask_needs(data, file)
    ids = {task.id for task in tasks}
    return [
        f"{file}:{task.line}: a subtask of {task.id} depends on task {other}, which "
        f"{f'itself waits for {task.id}' if other in ids else 'is not in the list'}, "
        f"so {task.id} is built without it."
        for task in with_implied(tasks, implied)
        for other in dict.fromkeys(implied[task.id])
        if other not in (task.id, *task.depends_on)
    ]


def _tasks_and_subtask_needs(data: bytes, file: str) -> tuple[list[Task], dict[str, list[str]]]:
    """The tasks, and for each task the other tasks that its open subtasks depend on."""
    found = _entries(data, file)
    ids = {prefix + entry.id for prefix, entry, _ in found}
    tasks, implied = [], {}
    for prefix, entry, place in found:
        id_, status = prefix + entry.id, fold(entry.status or "")
        if status not in (*DONE, *TO_DO, *_SKIPPED, "review", "blocked"):
            message = f'unknown status "{entry.status}". Use: pending, done, deferred, cancelled.'
            raise BadInput(message, file, place.entries()["status"].line)
        # "3.2" is a subtask, which lands with task 3.
        needs = [
            prefix + (each if prefix + each in ids else each.split(".")[0]) for each in entry.dependencies
        ]
        is_open = status not in (*DONE, *_SKIPPED)
        # In a subtask, a bare number is another subtask of the same task.
        steps = [
            step for step in entry.subtasks if is_open and fold(step.status or "") not in DONE + _SKIPPED
        ]
        parents = [prefix + d.split(".")[0] for step in steps for d in step.dependencies if "." in d]
        # Some JSON writers give the id 2 as 2.0.
        implied[id_] = [f"{each}.0" if each not in ids and f"{each}.0" in ids else each for each in parents]
        task = Task(
            id=id_,
            title=" ".join(entry.title.split()) or id_,
            body="\n\n".join(
                filter(None, [entry.description, entry.details, *map(_as_checkbox, entry.subtasks)])
            ),
            criteria=[entry.testStrategy] if entry.testStrategy.strip() else [],
            depends_on=[each for each in dict.fromkeys(needs) if each != id_ and (is_open or each in ids)],
            done=status in DONE,
            skipped=status in _SKIPPED,
            file=file,
            line=place.line,
        )
        tasks.append(task)
    return tasks, implied


def mark_done(data: bytes, task: Task) -> bytes:
    for prefix, entry, place in _entries(data, None):
        if prefix + entry.id == task.id and fold(entry.status or "") not in DONE:
            return place.with_entry(data, "status", '"done"')
    return data


def _entries(data: bytes, file: str | None) -> list[tuple[str, _Entry, Value]]:
    """Each task with its id's prefix and its place. The prefix is the tag, since ids restart in each tag."""
    top = parse(data, file).entries()
    lists = {tag: inner["tasks"] for tag, value in top.items() if "tasks" in (inner := value.entries())}
    if "tasks" in top and "tasks" not in lists:
        lists = {"master": top["tasks"]} | lists
    return [
        ("" if tag == "master" or len(lists) == 1 else f"{tag}:", place.read(_Entry), place)
        for tag, tasks in lists.items()
        for place in tasks.items()
    ]


def _as_checkbox(step: _Subtask) -> str:
    """A subtask as a checkbox. A skipped one is ticked too, or the agent would build it."""
    text = "\n".join(filter(None, [step.title, step.description, step.details])).replace("\n", "\n  ")
    return f"- [{'x' if fold(step.status or '') in DONE + _SKIPPED else ' '}] {text}"
