"""`add`: one more task for a run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from crewline.model.errors import BadInput, suggestion
from crewline.model.filetext import MAX_BYTES
from crewline.model.steering import Add, tasks_of
from crewline.model.task import Task
from crewline.model.tasklist import with_unused_ids
from crewline.model.text import headline, plain, slug, some
from crewline.model.titles import title_of
from crewline.runs.steering.record import Helm, is_before_amendment
from crewline.runs.task_sources import tasks_at


def add(helm: Helm, text: str, id_: str | None = None, after: Sequence[str] = ()) -> str:
    """Add a task from `text`, which is a sentence or the path of a task file. Returns the confirmation."""
    if os.path.isfile(text):  # noqa: PTH113 (Path raises on a long sentence)
        return _add(helm, _from_file(helm, Path(text), id_), after)
    if re.fullmatch(r"\S+\.(md|markdown|json)", text, re.IGNORECASE):
        raise BadInput("there is no such file.", text)
    return add_sentence(helm, text, id_, after)


def add_sentence(helm: Helm, text: str, id_: str | None = None, after: Sequence[str] = ()) -> str:
    if not (text := plain(text).strip()):
        raise BadInput("the task is empty. Say in a sentence what to build, or name a task file.")
    if len(text.encode()) > MAX_BYTES:
        raise BadInput("the task is longer than the limit of 1 MB.")
    made_up = "-".join(slug(text).lower().split("-")[:4])
    task = Task(id=made_up if id_ is None else id_, title=title_of(text), body=text)
    return _add(helm, with_unused_ids([task], helm.view.tasks)[0] if id_ is None else task, after)


def _from_file(helm: Helm, file: Path, id_: str | None) -> Task:
    """The task in the file. If the file has several, `id_` picks one; otherwise it renames the task."""
    view = helm.view
    tasks = tasks_at(helm.project, view.base, file, known=view.tasks)
    if len(tasks) == 1:
        task = tasks[0].model_copy(update={"id": id_ or tasks[0].id})
    else:
        new = {task.id: task for task in tasks if task.id not in view.tasks and not task.done}
        if id_ not in new and (id_ or len(new) != 1):
            which = f"Name one with --id: {some(list(new))}" if new else "The run already has every open one."
            raise BadInput(f"this file has {len(tasks)} tasks, and `add` takes one. {which}", file)
        task = new[id_ or next(iter(new))]
    if task.done:
        raise BadInput(f"{task.id} is marked as done, so there is nothing to add.", file)
    return task


def _add(helm: Helm, task: Task, after: Sequence[str]) -> str:
    view = helm.view
    task = task.model_copy(update={"depends_on": list(dict.fromkeys([*task.depends_on, *after]))})
    if not task.id.strip() or not task.id.isprintable():
        raise BadInput(f"an id must be one line of printable text, not {task.id!r}.")

    def choose() -> Add:
        if task.id in view.tasks or task.id in view.steering.late:
            raise BadInput(f'run {view.id} already has a task "{task.id}". Choose another id with --id.')
        for needed in task.depends_on:
            if needed not in view.tasks:
                raise BadInput(f'run {view.id} has no task "{needed}".{suggestion(needed, view.tasks)}')
        return Add(new=task, step=_list_to_join(helm, task))

    [id_] = tasks_of(helm.steer(choose).action)
    if lost := view.lost_needs(id_):
        return (
            f"Added {id_}. It needs {some(lost)}, which did not land. To retry that: "
            f"{helm.command('retry', lost[0])}"
        )
    return f"Added {id_}: {headline(task.title)}"


def _list_to_join(helm: Helm, task: Task) -> str:
    """The `tasks` step that gets the new task.

    That is the last one that the run has reached, so that all later steps see the task, unless the task
    depends on one in a later list.
    """
    view = helm.view
    unreached = list(dict.fromkeys(t.step for t in view.tasks.values() if t.step not in view.begun_lists))
    needed = {view.tasks[id_].step for id_ in task.depends_on}
    choices = [step for step in unreached[::-1] if step in needed] + view.begun_lists[-1:] + unreached
    if choices and not is_before_amendment(view, choices[0]):
        return choices[0]
    if view.state.ended:
        fix = f'crewline run fix "…" --base {view.started.branch}'
        raise BadInput(f"run {view.id} built no tasks, so none can be added. Use: {fix}")
    note = f'crewline tell {view.id} "…"'
    raise BadInput(f"run {view.id} has no list of tasks yet. To have its planner include this: {note}")
