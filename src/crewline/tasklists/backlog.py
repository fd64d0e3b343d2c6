"""Backlog.md: a file for each task, in backlog/tasks/.

A task is done if its status is `Done` or the last status in config.yml. Cancelled tasks and drafts are
skipped. Any other column counts as open.
"""

import json
import re
from contextlib import suppress
from pathlib import Path

from crewline.model.base import Form, Texts
from crewline.model.errors import BadInput
from crewline.model.filetext import decode, with_lf
from crewline.model.syntax.forms import fill
from crewline.model.syntax.frontmatter import Page, split
from crewline.model.syntax.yamltext import Node, fold, parse
from crewline.model.task import Task
from crewline.tasklists.markdown import status_edit
from crewline.tasklists.outline import outline
from crewline.tasklists.splice import splice
from crewline.tasklists.words import DONE

_SKIPPED = ("wontdo", "won'tdo", "cancelled", "canceled", "draft")


class _BacklogFrontMatter(Form):
    id: str
    title: str | None = None
    status: str | None = None
    dependencies: Texts = []
    parent_task_id: str | None = None


def claims(text: str, file: str) -> bool:
    """Whether the file has an id, none of crewline's own keys, and some sign of Backlog.md."""
    front = re.match(r"(?s)\s*---.*?\n\s*---", with_lf(text))
    keys = set(map(fold, re.findall(r"(?m)^\s*([\w-]+)\s*:", front[0] if front else "")))
    if "id" not in keys or keys & {"dependson", "verify", "tier", "mode", "editstests", "tdd"}:
        return False
    is_in_backlog_folder = Path(file).absolute().parent.parent.name in ("backlog", ".backlog")
    return (
        is_in_backlog_folder or "createddate" in keys or "<!-- AC:BEGIN" in text or " - " in Path(file).name
    )


def read(data: bytes, file: str) -> list[Task]:
    page = _page(decode(data, file), file)
    known = {
        key: node
        for key, node in page.head.entries.items()
        if fold(key) in map(fold, _BacklogFrontMatter.model_fields)
    }
    front = fill(_BacklogFrontMatter, Node(known, file, page.head.line))
    last, status = _done_status(Path(file)), fold(front.status or "")
    body = re.sub(r"(?m)^<!-- [A-Z_:]+:(?:BEGIN|END) -->\s*?\n?", "", page.body).strip()
    task = Task(
        id=front.id.strip(),
        title=" ".join((front.title or front.id).split()),
        body=body,
        criteria=[re.sub(r"^#\d+\s+", "", each) for each in outline(body).criteria],
        depends_on=front.dependencies,
        done=status in (*DONE, fold(last)),
        skipped=status in _SKIPPED,
        done_status=last,
        parent=front.parent_task_id,
        file=file,
        line=page.head.at("dependencies" if front.dependencies else "id").line,
    )
    return [task]


def mark_done(data: bytes, task: Task) -> bytes:
    text, word = decode(data, None), task.done_status or "Done"
    literal = word if re.fullmatch(r"\w[\w ]*", word) else json.dumps(word, ensure_ascii=False)
    return splice(data, *status_edit(text, _page(text, None), literal))


def linked(tasks: list[Task]) -> list[Task]:
    """The tasks of a folder, with each subtask made a step of its parent.

    A dependency on a task that Backlog.md has completed or archived is dropped.
    """
    by_key = {_normal_id(task.id): task for task in tasks}

    def owner(task: Task) -> Task:
        """The task's topmost ancestor. In a cycle of parents, the task itself."""
        chain = [task]
        while (parent := by_key.get(_normal_id(chain[-1].parent or ""))) and parent not in chain:
            chain.append(parent)
        return task if parent else chain[-1]

    steps: dict[str, list[Task]] = {}
    for task in tasks:
        if owner(task) is not task:
            steps.setdefault(owner(task).id, []).append(task)
    result = []
    for task in (each for each in tasks if owner(each) is each):
        subtasks, needs = steps.get(task.id, []), []
        for id_ in (id_ for each in (task, *subtasks) for id_ in each.depends_on):
            if _normal_id(id_) in by_key:
                needs.append(owner(by_key[_normal_id(id_)]).id)
            elif not task.done and not _is_finished(id_, Path(task.file or "")):
                needs.append(id_)
        change = {
            "depends_on": [id_ for id_ in dict.fromkeys(needs) if id_ != task.id],
            "body": "\n\n".join([task.body, *map(_step, subtasks)]),
        }
        result.append(task.model_copy(update=change))
    return result


def _step(task: Task) -> str:
    """A subtask as a section of its parent. A skipped one is ticked too, or the agent would build it."""
    return f"## [{'x' if task.done or task.skipped else ' '}] {task.id}: {task.title}\n\n{task.body}"


def _normal_id(id_: str) -> str:
    """An id in a form for comparing. Backlog.md treats TASK-007, task-7 and 7 as the same."""
    return re.sub(r"^[a-z]+-|(?<!\d)0+(?=\d)", "", id_.strip().lower())


def _is_finished(id_: str, file: Path) -> bool:
    """Whether a task that is not in the list is completed, archived, or done in a file beside `file`."""
    folder = file.absolute().parent
    for place in (folder, folder.parent / "completed", folder.parent / "archive" / "tasks"):
        for other in place.glob("*.md"):
            if _normal_id(other.stem.partition(" ")[0]) == _normal_id(id_) and other.is_file():
                return place != folder or read(other.read_bytes(), str(other))[0].done
    return False


def _page(text: str, file: str | None) -> Page:
    # `assignee: @ann` is common, but is not valid YAML. Replacing one character keeps all offsets.
    people = r"(?<=[\r\n])(?:assignee|reporter):[^\r\n]*(?:[\r\n]+[ \t]*- [^\r\n]*)*"
    text = re.sub(people, lambda found: found[0].replace("@", "_"), text)
    return split(text, file, _BacklogFrontMatter.model_fields, prose="title")


def _done_status(file: Path) -> str:
    """The status that means done. A board may name its columns freely, and then it is the last one."""
    config = file.absolute().parent.parent / "config.yml"
    with suppress(BadInput):
        text = decode(config.read_bytes(), None) if config.is_file() else ""
        statuses = parse(text, str(config), 1).get("statuses")
        if statuses and isinstance(statuses.value, list) and statuses.value:
            names = [str(each.value) for each in statuses.value]
            return next((name for name in names if fold(name) in DONE), names[-1])
    return "Done"
