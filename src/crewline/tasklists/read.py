"""Finds the task list in a file or folder, reads it, and checks its ids and dependencies."""

import re
from collections.abc import Collection
from pathlib import Path

from crewline.model.errors import BadInput, suggestion
from crewline.model.filetext import MAX_BYTES, decode
from crewline.model.task import Task, check_graph
from crewline.tasklists import backlog, checklist, markdown, story
from crewline.tasklists.formats import FORMATS, format_of

_JSON_LISTS = ("tasks.json", "prd.json", "tasks/tasks.json", ".taskmaster/tasks/tasks.json")
_TRACKERS = ("issues.jsonl", ".beads/issues.jsonl")
_SPECS = ({"spec.md", "plan.md"}, {"requirements.md", "design.md"}, {"proposal.md", "design.md"})
"""Sets of documents that other tools write before they write tasks.md."""
_NOT_A_LIST = (
    "not a task list. Name a Markdown file, a folder of them, Task Master's tasks.json, "
    "Ralph's prd.json or Beads' issues.jsonl."
)


def read_tasks(path: Path, known: Collection[str] = ()) -> list[Task]:
    """The tasks at a path. `known` are the ids of other tasks that these may depend on."""
    try:
        tasks = _in_folder(path) if path.is_dir() else _read(_existing(path))
        if tasks and all(task.format == "backlog" for task in tasks):
            tasks = backlog.linked(tasks)
        elif any(task.format == story.NAME for task in tasks):
            tasks = story.linked(tasks)
    except OSError as error:
        raise BadInput(f"can't be read: {error.strerror}.", error.filename or path) from None
    if not tasks:
        hint = " Put a Markdown file (.md) for each task directly in this folder." if path.is_dir() else ""
        raise BadInput(f"no tasks found.{hint}", path)
    for task in tasks:
        if not task.id.strip() or not task.id.isprintable():
            raise BadInput(
                f"an id must be one line of printable text, not {task.id!r}.", task.file, task.line
            )
    check_graph(tasks, known)
    return tasks


def read_one(file: Path) -> Task:
    """The one task in a file. Its dependencies are not checked."""
    first, *others = _read(_existing(file))
    if others:
        raise BadInput(f"the file contains {len(others) + 1} tasks. Give a file with only one.", file)
    return first


def _existing(path: Path) -> Path:
    if not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise BadInput(f"no such file or folder of tasks.{suggestion(path.name, beside)}", path)
    return path


def _in_folder(folder: Path) -> list[Task]:
    """The tasks of the one list in the folder, such as tasks.md. With no such list, each file is a task."""
    files = sorted(filter(_is_task, folder.iterdir()), key=_natural)
    named = [file for name in checklist.NAMES for file in files if file.stem.lower() == name]
    if len(files) == 1 and re.search(r"(?i)(?:^|_)(?:prd|plan)$", files[0].stem):
        named = files
    # A Beads tracker is used only if there is no other list.
    tracker = [] if named else [folder / name for name in _TRACKERS]
    for file in (*(folder / name for name in _JSON_LISTS), *named, *tracker):
        name = format_of(decode(_bytes(file), str(file)), str(file)) if file.is_file() else None
        if name and FORMATS[name].is_shared:
            return _read(file)
    for board in (folder, folder / "backlog"):
        is_board = (board / "config.yml").is_file() or board.absolute().name in ("backlog", ".backlog")
        if is_board and (board / "tasks").is_dir():
            return _in_folder(board / "tasks")
    if any(names <= {file.name for file in files} for names in _SPECS):
        raise BadInput("this folder contains a spec, but no tasks.md. Write the task list first.", folder)
    documents = _documents(files) if (folder / story.BOARD).is_file() else {}
    return [task for file in files for task in documents.get(file) or _read(file, may_share=False)]


def _documents(files: list[Path]) -> dict[Path, list[Task]]:
    """The files in a BMAD folder that are not stories, as skipped tasks, so that a run names them."""
    others = [file for file in files if not story.claims(decode(_bytes(file), str(file)), str(file))]
    if others == files:
        return {}
    return {file: [Task(id=file.stem, title=file.stem, skipped=True, file=str(file))] for file in others}


def _is_task(file: Path) -> bool:
    skipped = file.name.startswith(".") or file.stem.lower() == "readme"
    return not skipped and file.suffix.lower() in markdown.SUFFIXES and not file.is_dir()


def _natural(file: Path) -> tuple[list[str | int], str]:
    """A sort key that puts 2 before 10. Text and numbers alternate, so the types always match."""
    parts = re.split(r"([0-9]+)", file.stem.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file.name


def _read(file: Path, may_share: bool = True) -> list[Task]:
    if not any(file.suffix.lower() in each.suffixes for each in FORMATS.values()):
        raise BadInput(_NOT_A_LIST, file)
    data = _bytes(file)
    name = format_of(decode(data, str(file)), str(file), may_share)
    if name is None:
        raise BadInput(_NOT_A_LIST, file)
    return [task.model_copy(update={"format": name}) for task in FORMATS[name].read(data, str(file))]


def _bytes(file: Path) -> bytes:
    if not file.is_file():  # opening a pipe would wait for ever
        raise BadInput("not a regular file, or a broken link.", file)
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)
