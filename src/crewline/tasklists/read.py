"""A folder or a file, as a checked list of tasks."""

import re
from collections.abc import Callable
from pathlib import Path

from crewline.model.errors import BadInput, suggestion
from crewline.model.filetext import MAX_BYTES
from crewline.model.task import Task, check_graph
from crewline.tasklists import markdown

FORMATS: dict[str, Callable[[bytes, str], list[Task]]] = dict.fromkeys(markdown.SUFFIXES, markdown.read)
"""Readers by file suffix."""


def read_tasks(path: Path) -> list[Task]:
    try:
        tasks = [task for file in _files(path) for task in _read(file)]
    except OSError as error:
        raise BadInput(f"can't be read: {error.strerror}.", error.filename or path) from None
    if not tasks:
        raise BadInput(
            "no tasks found. Put a Markdown file (.md) for each task directly in this folder.", path
        )
    check_graph(tasks)
    return tasks


def _files(path: Path) -> list[Path]:
    if not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise BadInput(f"no such file or folder of tasks.{suggestion(path.name, beside)}", path)
    if not path.is_dir():
        return [path]
    return sorted(filter(_is_task, path.iterdir()), key=_natural)


def _is_task(file: Path) -> bool:
    skipped = file.name.startswith(".") or file.stem.lower() == "readme"
    return not skipped and file.suffix.lower() in markdown.SUFFIXES and not file.is_dir()


def _natural(file: Path) -> tuple[list[str | int], str]:
    """Puts 2 before 10. Text and numbers alternate, so like is always compared with like."""
    parts = re.split(r"([0-9]+)", file.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file.name


def _read(file: Path) -> list[Task]:
    reader = FORMATS.get(file.suffix.lower())
    if reader is None:
        raise BadInput("not a task list. Name a Markdown file (.md), or a folder of them.", file)
    if not file.is_file():  # opening a pipe would wait for ever
        raise BadInput("not a regular file, or a broken link.", file)
    with file.open("rb") as stream:
        return reader(stream.read(MAX_BYTES + 1), str(file))
