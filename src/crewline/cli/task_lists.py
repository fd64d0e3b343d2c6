"""Says how a run's task lists were read, so that a misreading shows before any call is paid for."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath

from rich.console import Console

from crewline.cli import output
from crewline.model.events import RunStarted
from crewline.model.task import Task
from crewline.model.text import plain
from crewline.runs.project import Project
from crewline.tasklists.formats import FORMATS


def print_lists_of(project: Project, run: str, as_json: bool) -> None:
    started = project.journal.read(run)[0].event
    assert isinstance(started, RunStarted)
    frozen = json.loads(project.journal.get(started.frozen))
    lists = ([Task.model_validate(task) for task in tasks] for tasks in frozen["tasks"].values())
    print_lists(output.console(stderr=as_json), lists, len(frozen.get("left_out", ())))


def print_lists(out: Console, lists: Iterable[list[Task]], left_out: int) -> None:
    """`left_out` counts the tasks that `--only` or `--once` did not pick."""
    read = [tasks for tasks in lists if tasks and tasks[0].file]
    for tasks in read:
        file, formats = PurePath(tasks[0].file or ""), Counter(task.format for task in tasks)
        place = file if all(task.file == tasks[0].file for task in tasks) else file.parent
        titles = " and ".join(FORMATS[name].title for name, _ in formats.most_common())
        count = len(tasks) + (left_out if len(read) == 1 else 0)
        to_do = sum(not task.done for task in tasks)
        found = f"{count} task{'s' * (count != 1)}, {to_do} to do in this run"
        out.print(plain(f"Read {place} as {titles}: {found}."), soft_wrap=True)
