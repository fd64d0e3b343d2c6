"""Task files in the checkout: what of them is done or set aside."""

import contextlib
import hashlib
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from crewline.git.repository import Repository
from crewline.model.errors import BadInput
from crewline.model.task import OWN_FORMAT, Task
from crewline.model.tasklist import listed
from crewline.model.text import some
from crewline.model.workflow import TasksStep, Workflow
from crewline.runs.landed_before import landed_before
from crewline.runs.project import Project
from crewline.tasklists import checklist
from crewline.tasklists.formats import FORMATS
from crewline.tasklists.markdown import is_done
from crewline.tasklists.ordering import to_run
from crewline.tasklists.read import read_tasks


def tasks_at(project: Project, base: str, path: Path, known: Collection[str] = ()) -> list[Task]:
    """`known` are other tasks that these may depend on."""
    repo, tasks = project.repo, read_tasks(path, known)
    root, is_head = repo.root.resolve(), base == repo.resolve("HEAD")
    tracked = {entry.path for entry in repo.entries(base) if entry.mode.startswith("100")}
    marks: dict[str, dict[str, bool]] = {}
    for position, task in enumerate(tasks):
        file = Path(task.file or "").resolve()
        name = file.relative_to(root).as_posix() if file.is_relative_to(root) else ""
        if name in tracked and name not in marks:
            is_needless = is_head and not FORMATS[task.format].is_shared
            marks[name] = {task.id: task.done} if is_needless else _marks_at(repo, base, name, task)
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
        raise BadInput("no tasks found that are not skipped, cancelled or deferred.", path)
    return kept


def set_aside(workflow: Workflow, values: Mapping[str, object], taken: Mapping[str, list[Task]]) -> list[str]:
    """Warnings of the open work that a run leaves out. `taken` is what `tasks_at` gave, by step."""
    warnings = []
    for step in workflow.steps:
        kept = taken.get(step.id, [])
        # Our own format can't set a task aside, so its files need no second reading.
        if not isinstance(step, TasksStep) or all(task.format == OWN_FORMAT for task in kept):
            continue
        path = str(listed(step, values))
        every = read_tasks(Path(path))
        # A task 2 that only heads 2.1 is skipped too, but no work is lost with it.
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
    """In a checklist such a step is optional. Elsewhere a task has a status of its own, which counts."""
    steps = {"checklist": r"^ +[-*+] \[ \]\\?\* ", "backlog": r"^## \[ \] "}
    return re.search(steps.get(task.format, r"^ *[-*+] \[ \]"), task.body, re.MULTILINE) is not None


def _ticked_without_steps(repo: Repository, base: str, tasks: list[Task]) -> set[str]:
    """The tasks that an earlier release built. It ticked a task's own box and left its steps open."""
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
