"""crewline's own format: a Markdown file for each task, with optional front matter.

With no `status` key, a line such as `Status: todo` below the title is read and marked instead.
"""

import re
from pathlib import PurePath

from crewline.model.base import Command, Form
from crewline.model.errors import BadInput, suggestion
from crewline.model.filetext import decode
from crewline.model.settings import Tier
from crewline.model.syntax.forms import fill
from crewline.model.syntax.frontmatter import Page, own_keys, split
from crewline.model.syntax.yamltext import fold
from crewline.model.task import Mode, Task
from crewline.tasklists.marks import lines_of
from crewline.tasklists.outline import outline
from crewline.tasklists.shape import criteria_heading
from crewline.tasklists.splice import Edit, splice, splice_all
from crewline.tasklists.status import Status, status_in
from crewline.tasklists.words import DONE, STATUS, TO_DO

SUFFIXES = (".md", ".markdown")
_LOOKALIKES = {"model": None, "modes": None, "dependents": None, "statuses": None} | dict.fromkeys(
    ("dependencies", "dependency", "deps", "blocked_by"), "depends_on"
)
"""Keys that resemble ours. One that maps to None is ignored. The others are errors that name our key."""


class TaskFrontMatter(Form):
    id: str = ""
    title: str | None = None
    depends_on: list[str] = []
    mode: Mode = Mode.AFK
    tier: Tier | None = None
    status: str | None = None
    verify: Command | None = None
    edits_tests: list[str] = []
    tdd: bool | None = None


def read(data: bytes, file: str, *, takes_any_status: bool = False) -> list[Task]:
    text = decode(data, file)
    if not text.strip():
        raise BadInput("the task file is empty. Describe the task in it, or remove it.", file)
    page = _split(text, file)
    front = fill(TaskFrontMatter, own_keys(page.head, TaskFrontMatter.model_fields, _LOOKALIKES))
    task_id = front.id.strip() or PurePath(file).stem
    if not task_id.isprintable():
        raise page.head.at("id").error(f"an id must be one line of printable text, not {task_id!r}.")
    status = front.status or ""
    if fold(status) not in DONE + TO_DO and not takes_any_status:
        # A guess could repeat finished work, or skip work that is wanted.
        hint = suggestion(status, ("todo", "done"))
        raise page.head.at("status").error(f'unknown status "{status}".{hint} Use: todo, done.')
    found = outline(page.body)
    if page.span is None and found.misplaced_front_matter is not None:
        message = "this looks like front matter, which counts only at the top of the file. Move it there."
        raise BadInput(message, file, page.body_line + found.misplaced_front_matter)
    if not found.criteria and "[" in page.body and (heading := criteria_heading(lines_of(page.body), file)):
        found.criteria = outline(page.body, re.escape(heading)).criteria
    task = Task(
        id=task_id,
        title=" ".join((front.title or found.title or task_id).split()),
        body=page.body.lstrip("\n").rstrip(),
        criteria=found.criteria,
        depends_on=list(dict.fromkeys(needed.strip() for needed in front.depends_on)),
        mode=front.mode,
        tier=front.tier,
        verify=front.verify or None,
        edits_tests=front.edits_tests,
        tdd=front.tdd,
        done=_says_done(text, page),
        file=file,
        line=page.head.at("depends_on" if front.depends_on else "id").line,
    )
    return [task]


def is_done(data: bytes) -> bool:
    """Whether the task file says done. False if it can't be read as a task."""
    try:
        text = decode(data, None)
        return _says_done(text, _split(text, None))
    except BadInput:
        return False


def mark_done(data: bytes, *, takes_any_status: bool = False) -> bytes:
    """The same file with `status: done`. No other byte changes."""
    text = decode(data, None)
    page = _split(text, None)
    if _says_done(text, page):
        return data
    status = _written_status(text, page)
    if status and (takes_any_status or (status.is_known and page.span is None)):
        in_head = [status_edit(text, page, "done")] if page.head.get("status") else []
        return splice_all(data, [status.edit, *in_head])
    return splice(data, *status_edit(text, page, "done"))


def status_edit(text: str, page: Page, word: str) -> Edit:
    """The edit that sets `status` in the front matter. It adds the key, or front matter, if there is none."""
    ending = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    if page.span is None:
        return 0, 0, f"---{ending}status: {word}{ending}---{ending}"
    top, bottom = page.span
    if status := page.head.get("status"):
        old = text[top + status.start : top + status.end].rstrip()  # a block scalar includes its line ending
        return top + status.start, top + status.start + len(old), word if old else f" {word}"
    first = top + page.head.start
    if text.startswith("{", first):
        return first + 1, first + 1, f"status: {word}, "
    indent = first - max(text.rfind("\n", 0, first), text.rfind("\r", 0, first)) - 1
    return bottom, bottom, f"{' ' * indent}status: {word}{ending}"


def _split(text: str, file: str | None) -> Page:
    return split(text, file, TaskFrontMatter.model_fields, prose="title")


def _written_status(text: str, page: Page) -> Status | None:
    """The status in the file's body, if there is one."""
    if not re.search(f"(?i){STATUS}", page.body):
        return None
    return status_in(lines_of(text)[page.body_line - 1 :])


def _says_done(text: str, page: Page) -> bool:
    status = page.head.get("status")
    if status is None:
        written = _written_status(text, page)
        return written is not None and written.done
    return isinstance(status.value, str) and fold(status.value) in DONE
