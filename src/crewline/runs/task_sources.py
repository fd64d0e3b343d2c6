"""Reads a task list from the checkout, and works out which of its tasks are done in the run's base."""

import contextlib
import hashlib
import os
import re
import shlex
from collections.abc import Collection
from pathlib import Path

from crewline.git import sparse
from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.task import OWN_FORMAT, Task
from crewline.runs.landed_before import landed_before
from crewline.runs.project import Project
from crewline.tasklists import checklist
from crewline.tasklists.formats import FORMATS
from crewline.tasklists.markdown import is_done
from crewline.tasklists.ordering import to_run
from crewline.tasklists.read import read_tasks


def tasks_at(project: Project, base: str, path: Path, known: Collection[str] = ()) -> list[Task]:
    """The tasks in the file or folder `path`. `known` has the ids of other tasks that they may depend on."""
    repo = project.repo
    _check_is_checked_out(repo, path)
    tasks = read_tasks(path, known)
    root, is_head = repo.root.resolve(), base == repo.resolve("HEAD")
    tracked = {entry.path for entry in repo.entries(base) if entry.mode.startswith("100")}
    marks: dict[str, dict[str, bool]] = {}
    for position, task in enumerate(tasks):
        file = Path(task.file or "").resolve()
        name = file.relative_to(root).as_posix() if file.is_relative_to(root) else ""
        if name in tracked and name not in marks:
            checkout_decides = is_head and not FORMATS[task.format].is_shared
            marks[name] = {task.id: task.done} if checkout_decides else _marks_at(repo, base, name, task)
        # A task that was added to a list since the commit has no line there to mark.
        if task.id in marks.get(name, {}):
            done = task.done if is_head else marks[name][task.id]
            tasks[position] = task.model_copy(update={"tracked": name, "done": done})
    if ticked := _ticked_without_steps(repo, base, tasks):
        tasks = [task.model_copy(update={"done": True}) if task.id in ticked else task for task in tasks]
    if unmarked := {task.fingerprint for task in tasks if not (task.tracked or task.done)}:
        landed = unmarked & landed_before(project, base, unmarked)
        tasks = [
            task.model_copy(update={"done": True}) if task.fingerprint in landed else task for task in tasks
        ]
    if not (kept := to_run(tasks, FORMATS[tasks[0].format].is_ordered)):
        raise BadInput(
            "no tasks found to run: every task here is marked as skipped, cancelled or deferred.", path
        )
    return kept


def _check_is_checked_out(repo: Repository, path: Path) -> None:
    """Tasks are read from the checkout, so a sparse one must include them."""
    root, wanted = repo.root.resolve(), path.resolve()
    if os.path.exists(path) or not wanted.is_relative_to(root):  # noqa: PTH110 (Path raises on a long text)
        return
    name = wanted.relative_to(root)
    copy = sparse.left_out(repo.root, name.as_posix())
    if copy and copy.exists():
        folder = name if copy.is_dir() else name.parent
        add = shlex.join(["git", "sparse-checkout", "add", folder.as_posix()])
        raise BadInput(f"your sparse checkout leaves this out. In the repository's root, run: {add}", path)


def _ticked_without_steps(repo: Repository, base: str, tasks: list[Task]) -> set[str]:
    """Checklist tasks that an earlier release built: it ticked the task's box, but not its steps'."""
    name = next((t.tracked for t in tasks if t.tracked and t.format == "checklist" and not t.done), None)
    ticked: set[str] = set()
    with contextlib.suppress(BadInput):
        if name and (now := checklist.reopened(Path(tasks[0].file or "").read_bytes())):
            git = repo.git.but("--literal-pathspecs")
            options = ("-z", "--no-show-signature", "--format=%H%n%B", "--grep=Crewline-Task: ")
            for entry in git.fields("log", *options, base, "--", name):
                if ids := now.keys() & re.findall(r"(?m)^\s*Crewline-Task: (.+)$", entry):
                    then = checklist.reopened(repo.read(entry.partition("\n")[0], name) or b"")
                    ticked |= {id_ for id_ in ids if then.get(id_) == now[id_]}
    return ticked


def _marks_at(repo: Repository, base: str, name: str, task: Task) -> dict[str, bool]:
    """Whether each task of the base's copy of this task's file is done."""
    kind = FORMATS[task.format]
    try:
        data = repo.read(base, name) or b""
        if task.format == OWN_FORMAT:
            return {task.id: is_done(data)}
        return {each.id: each.done for each in kind.read(data, task.file or name)}
    except BadInput:
        return {} if kind.is_shared else {task.id: False}


def digest_of(file: Path) -> str:
    try:
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError:
        return ""
