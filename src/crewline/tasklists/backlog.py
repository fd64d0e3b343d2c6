"""Backlog.md: a file for each task, in backlog/tasks/."""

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


class _Front(Form):
    id: str
    title: str | None = None
    status: str | None = None
    dependencies: Texts = []
    parent_task_id: str | None = None


def claims(text: str, file: str) -> bool:
    front = re.match(r"(?s)\s*---.*?\n\s*---", with_lf(text))
    keys = set(map(fold, re.findall(r"(?m)^\s*([\w-]+)\s*:", front[0] if front else "")))
    if "id" not in keys or keys & {"dependson", "verify", "tier", "mode", "editstests", "tdd"}:
        return False
    is_at_home = Path(file).absolute().parent.parent.name in ("backlog", ".backlog")
    return is_at_home or "createddate" in keys or "<!-- AC:BEGIN" in text or " - " in Path(file).name


def read(data: bytes, file: str) -> list[Task]:
    page = _page(decode(data, file), file)
    known = {
        key: node for key, node in page.head.entries.items() if fold(key) in map(fold, _Front.model_fields)
    }
    front = fill(_Front, Node(known, file, page.head.line))
    last, status = _last_status(Path(file)), fold(front.status or "")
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
    """With each subtask as a step of its parent, and with no dependency on work that was put away."""
    by_key = {_key(task.id): task for task in tasks}

    def owner(task: Task) -> Task:
        chain = [task]
        while (parent := by_key.get(_key(chain[-1].parent or ""))) and parent not in chain:
            chain.append(parent)
        return task if parent else chain[-1]

    steps: dict[str, list[Task]] = {}
    for task in tasks:
        if owner(task) is not task:
            steps.setdefault(owner(task).id, []).append(task)
    result = []
    for task in (each for each in tasks if owner(each) is each):
        mine, needs = steps.get(task.id, []), []
        for id_ in (id_ for each in (task, *mine) for id_ in each.depends_on):
            if _key(id_) in by_key:
                needs.append(owner(by_key[_key(id_)]).id)
            elif not task.done and not _is_settled(id_, Path(task.file or "")):
                needs.append(id_)
        change = {
            "depends_on": [id_ for id_ in dict.fromkeys(needs) if id_ != task.id],
            "body": "\n\n".join([task.body, *map(_step, mine)]),
        }
        result.append(task.model_copy(update=change))
    return result


def _step(task: Task) -> str:
    """One that was set aside is ticked too, or the agent would build it."""
    return f"## [{'x' if task.done or task.skipped else ' '}] {task.id}: {task.title}\n\n{task.body}"


def _key(id_: str) -> str:
    """Backlog.md takes TASK-007, task-7 and 7 for the same."""
    return re.sub(r"^[a-z]+-|(?<!\d)0+(?=\d)", "", id_.strip().lower())


def _is_settled(id_: str, file: Path) -> bool:
    folder = file.absolute().parent
    for place in (folder, folder.parent / "completed", folder.parent / "archive" / "tasks"):
        for other in place.glob("*.md"):
            if _key(other.stem.partition(" ")[0]) == _key(id_) and other.is_file():
                return place != folder or read(other.read_bytes(), str(other))[0].done
    return False


def _page(text: str, file: str | None) -> Page:
    # `assignee: @ann` is common, and is not YAML. The stand-in keeps every offset true.
    people = r"(?<=[\r\n])(?:assignee|reporter):[^\r\n]*(?:[\r\n]+[ \t]*- [^\r\n]*)*"
    text = re.sub(people, lambda found: found[0].replace("@", "_"), text)
    return split(text, file, _Front.model_fields, prose="title")


def _last_status(file: Path) -> str:
    """A board may name its columns as it likes, and the last one means done."""
    config = file.absolute().parent.parent / "config.yml"
    with suppress(BadInput):
        text = decode(config.read_bytes(), None) if config.is_file() else ""
        statuses = parse(text, str(config), 1).get("statuses")
        if statuses and isinstance(statuses.value, list) and statuses.value:
            names = [str(each.value) for each in statuses.value]
            return next((name for name in names if fold(name) in DONE), names[-1])
    return "Done"
