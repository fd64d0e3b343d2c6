"""Notices task files that were added or edited after a run read them, and names the command for each."""

import contextlib
import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from crewline.journal.state import RunView
from crewline.model.errors import BadInput, CrewlineError
from crewline.model.events import Steered
from crewline.model.frozen import Frozen
from crewline.model.steering import Tell
from crewline.model.task import Task
from crewline.model.tasklist import listed
from crewline.model.text import headline, plain, some
from crewline.model.workflow import TasksStep
from crewline.reports.advice import can_continue, task_command
from crewline.runs.crews import crews_of
from crewline.runs.project import Project
from crewline.runs.task_sources import digest_of
from crewline.tasklists import story
from crewline.tasklists.formats import FORMATS
from crewline.tasklists.read import read_tasks

_MOST_NOTICES = 8
_PARTS = {
    "title": "title",
    "body": "text",
    "criteria": "criteria",
    **{name: f"`{name}`" for name in ("depends_on", "mode", "tier", "verify", "edits_tests", "tdd")},
}


def edited_since(project: Project, view: RunView, frozen: Frozen) -> list[str]:
    """A notice for each task that is new in one of the run's lists, or is no longer what the run took."""
    added = [task for tasks in view.steering.added.values() for task in tasks if task.file]
    notices = []
    is_edited = any(digest_of(Path(file)) != taken for file, taken in frozen.sources.items())
    for path, taken in _lists(view, frozen):
        if not (is_edited or added) and path.stat().st_ctime < view.started_at:  # no file is new either
            continue
        try:
            present = read_tasks(path, view.tasks)
        except BadInput as error:
            notices.append(
                "the run uses its own copy of the tasks. The current files can't be read: "
                f"{headline(str(error), 200)}"
            )
            continue
        known = {task.id: task for task in [*taken, *added]}
        for task in present:
            file = Path(task.file or "")
            is_unchanged = digest_of(file) == frozen.sources.get(str(file))
            if is_unchanged or any(_is_same(task, each) for each in added):
                continue
            if old := known.get(task.id) or _added_as(task, added):
                notices += _edited(view, old, task)
            elif _is_new(project, view, task):
                notices.append(_new(view, task))
    more = len(notices) - _MOST_NOTICES
    return notices[:_MOST_NOTICES] + [f"{more} more tasks are new or have changed."] * (more > 0)


def edited_since_its_end(project: Project, view: RunView) -> list[str]:
    """The notices for a run that has ended, except those that its last drive already gave."""
    with contextlib.suppress(BadInput):  # an ended run must still open if the settings are broken
        if can_continue(view):
            notices = edited_since(project, view, crews_of(project, view)[-1])
            return [plain(each) for each in notices if each not in view.warnings]
    return []


def _lists(view: RunView, frozen: Frozen) -> Iterator[tuple[Path, list[Task]]]:
    """The file or folder of each list that is still there, with the tasks that the run took from it."""
    name, text = view.started.workflow, view.started.input if frozen.text is None else frozen.text
    values = {"input": text, "inputs": frozen.inputs, "vars": frozen.crew.vars_of(name)}
    for step in frozen.crew.workflows[name].steps:
        taken = [task for task in frozen.tasks.get(step.id, []) if task.file]
        if not (isinstance(step, TasksStep) and taken):
            continue
        # The run may have been started in another folder, so a task's own path no longer leads to it.
        typed = Path(taken[0].file or "")
        parts = typed.parts
        file = next((Path(each) for each in frozen.sources if Path(each).parts[-len(parts) :] == parts), None)
        is_a_file = FORMATS[taken[0].format].is_shared or _path_in(step, values) == typed
        if file and (path := file if is_a_file else file.parent).exists():
            yield path, taken


def _path_in(step: TasksStep, values: Mapping[str, object]) -> Path | None:
    try:
        return Path(str(listed(step, values)))
    except CrewlineError:  # a later crew may lack a var that it reads
        return None


def _is_same(task: Task, other: Task) -> bool:
    return (task.title, task.body) == (other.title, other.body)


def _added_as(task: Task, added: list[Task]) -> Task | None:
    """The task that `add --id` made of this one's file."""
    name = Path(task.file or "").name
    found = (each for each in added if Path(each.file or "").name == name)
    return None if FORMATS[task.format].is_shared else next(found, None)


def _edited(view: RunView, old: Task, new: Task) -> list[str]:
    task, file = view.tasks.get(old.id), os.path.relpath(new.file or "")
    if task is None or (new.done and (task.has_landed or task.is_skipped_by_hand)):
        return []  # a done mark may also tick the task's steps
    if new.done and not old.done:
        skip = task_command(view, "skip", old.id, "--keep-dependents")
        return [
            f"{file} now marks {old.id} as done, but the run uses its own copy. To leave the task out: {skip}"
        ]
    parts = [word for name, word in _PARTS.items() if _differs(old, new, name)]
    if not parts or _got_note_since_edit(view, old.id, Path(new.file or "")):
        return []
    said = f"{file} has changed the {some(parts)} of {old.id}"
    if task.has_landed:
        return [f'{said}, which is done. To have the change built: crewline add {view.id} "…"']
    tell = f'{task_command(view, "tell", old.id)} "…"'
    return [f"{said}, but the run uses its own copy. To pass the change on before it lands: {tell}"]


def _differs(old: Task, new: Task, name: str) -> bool:
    if name == "depends_on":  # the run also derives these, from a list's order and from `add --after`
        is_derived = FORMATS[new.format].is_shared or new.format == story.NAME
        return not is_derived and not set(new.depends_on) <= set(old.depends_on)
    return bool(getattr(old, name) != getattr(new, name))


def _got_note_since_edit(view: RunView, id_: str, file: Path) -> bool:
    """Whether the task was sent a note after its file's last edit."""
    if not any(note.task == id_ for note in view.steering.notes):
        return False
    later = (each.event for each in view.journal.read(view.id) if each.at > file.stat().st_mtime)
    return any(
        isinstance(each, Steered) and isinstance(each.action, Tell) and each.task == id_ for each in later
    )


def _is_new(project: Project, view: RunView, task: Task) -> bool:
    """Whether the task was written after the run started. An older one was left out on purpose."""
    file, root = Path(task.file or ""), project.repo.root.resolve()
    if task.done or task.skipped or task.id in view.tasks or file.stat().st_ctime < view.started_at:
        return False
    if not file.resolve().is_relative_to(root):
        return True
    data = project.repo.read(view.started.base, file.resolve().relative_to(root).as_posix())
    try:
        return not data or all(each.id != task.id for each in FORMATS[task.format].read(data, str(file)))
    except BadInput:
        return True


def _new(view: RunView, task: Task) -> str:
    file = os.path.relpath(task.file or "")
    words = [f"./{file}" if file.startswith("-") else file]
    words += [f"--id={task.id}"] if FORMATS[task.format].is_shared else []
    add = shlex.join(["crewline", "add", view.id, *words])
    return f"{file} has the new task {task.id}, which is not in this run. To build it too: {add}"
