"""BMAD's stories: a file for each, with its status in the text, built in the order of their numbers.

Cancelled and deferred stories are skipped. sprint-status.yaml is read, but never changed.
"""

import re
from pathlib import Path

from crewline.model.filetext import decode, with_lf
from crewline.model.task import Task
from crewline.tasklists import checklist, markdown
from crewline.tasklists.marks import lines_of
from crewline.tasklists.ordering import in_stages
from crewline.tasklists.status import status_in

NAME = "story"
BOARD = "sprint-status.yaml"
"""A folder with this file also contains retrospectives and notes, which are not stories."""


def claims(text: str, file: str) -> bool:
    """Whether the file has a title such as `# Story 1.2`, and a status."""
    stem = Path(file).stem.lower()
    title = re.search(r"(?m)^# +\W*(\w+) +(\d+)[.-](\d+)", with_lf(text))
    if title is None or stem in checklist.NAMES:
        return False
    # In another language, a story is known by a file name that repeats the title's number.
    is_numbered = re.match(rf"(?:story\W)?0*{title[2]}[.-]0*{title[3]}\b", stem) is not None
    is_task_file = title[1].lower() == "task" or checklist.has_task_front_matter(text)
    is_story = title[1].lower() == "story" or (is_numbered and not is_task_file)
    return is_story and status_in(lines_of(text)) is not None


def read(data: bytes, file: str) -> list[Task]:
    (task,) = markdown.read(data, file, takes_any_status=True)
    lines = lines_of(decode(data, file))
    status = status_in(lines)
    has_work = any(mark.is_open for line in lines for mark in line.marks)
    # A story in review has been built, unless the review added boxes to it.
    is_set_aside = status is not None and (status.is_set_aside or (status.is_in_review and not has_work))
    done = task.done or _is_done_on_board(Path(file))
    return [task.model_copy(update={"done": done, "skipped": is_set_aside and not done})]


def _is_done_on_board(file: Path) -> bool:
    """Whether sprint-status.yaml says done. A story's own file often still says `review`."""
    board = file.with_name(BOARD)
    text = with_lf(decode(board.read_bytes(), str(board))) if board.is_file() else ""
    return re.search(rf"(?im)^\s+['\"]?{re.escape(file.stem)}['\"]?:\s*['\"]?done\b(?!-)", text) is not None


def mark_done(data: bytes, task: Task) -> bytes:
    return markdown.mark_done(data, takes_any_status=True)


def linked(tasks: list[Task]) -> list[Task]:
    """Each story waits for the one before it, unless the stories state what they need."""
    stories = [task for task in tasks if task.format == NAME]
    if any(task.depends_on for task in stories):
        return tasks
    return in_stages(tasks, [[task.id] for task in stories if not task.done])
