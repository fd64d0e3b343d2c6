"""Tells one task that has checkboxes from a list of tasks, by the file's layout.

A user can override the guess: a file named tasks.md is a list, and one with `status: todo` as front matter is
one task.
"""

import re
from pathlib import PurePath

from crewline.tasklists.checkboxes import boxes
from crewline.tasklists.marks import Line
from crewline.tasklists.words import LIKE_CRITERIA, LIST


def criteria_heading(lines: list[Line], file: str) -> str | None:
    """The heading of one task's criteria, in a file with a title, a description and one section of boxes.

    A plain to-do list has that shape too, so the heading must also sound like criteria.
    """
    found = boxes(lines)
    if not found or any(box.label or box.section is not found[0].section for box in found):
        return None
    headings = [each.strip("# ") for each in found[0].section.headings]
    above = [line for line in lines[: found[0].line - 1] if line.text.strip()]
    heading_positions = [at for at, line in enumerate(above) if line.level]
    # One task has a title, some description, and then the heading of its criteria.
    if len(headings) < 2 or all(line.level for line in above[heading_positions[0] : heading_positions[-1]]):
        return None
    if not re.search(LIKE_CRITERIA, headings[-1]):
        return None
    names = f"{PurePath(file).stem} {headings[-1]}".lower()
    is_list = re.search(LIST, names) or re.search(r"\d", headings[-1])
    is_list = is_list or re.search(rf"^(?:{LIST})|(?:{LIST})$", headings[0].lower())
    return None if is_list else headings[-1]


def only_shows_boxes(lines: list[Line]) -> bool:
    """Whether this is a description whose boxes are all examples: in a quote, a table or indented code."""
    own = [line for line in lines if line.text.strip() and not re.match(r"\s*[>|]|\s{4,}\[", line.text)]
    return not any(line.marks for line in own) and not all(line.level for line in own)
