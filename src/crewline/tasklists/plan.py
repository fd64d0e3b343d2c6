"""A plan with a heading for each task. The checkboxes below a heading are that task's steps.

Each task waits for the one above it. `plan_sections` decides which headings are tasks.
"""

import re
from dataclasses import replace
from pathlib import PurePath

from crewline.model.errors import BadInput
from crewline.model.filetext import decode
from crewline.model.task import Task
from crewline.tasklists import checklist
from crewline.tasklists.marks import Line, Mark, lines_of, refuse_lost_boxes, tick_edits
from crewline.tasklists.ordering import in_sequence
from crewline.tasklists.outline import is_criteria_label, outline
from crewline.tasklists.plan_sections import (
    PlanSection,
    heading_style,
    id_and_title,
    lines_outside,
    names_a_task,
    task_sections,
    tasks_by_id,
)
from crewline.tasklists.splice import splice_all
from crewline.tasklists.status import Status
from crewline.tasklists.words import LIST

_MAX_CONTEXT_CHARS = 8000
"""How much of the text outside the tasks, such as the plan's goal, each task gets."""


def claims(text: str, file: str) -> bool:
    lines, stem = lines_of(text), PurePath(file).stem.lower()
    sections = task_sections(lines)
    if not sections or (checklist.has_task_front_matter(text) and stem not in checklist.NAMES):
        return False
    # Criteria for the whole file make it one task, unless its name or its title says that it is a list.
    title = next(line.heading for line in lines if line.level)
    has_criteria = any(
        line.is_prose and is_criteria_label(line.text) for line in lines_outside(lines, sections)
    )
    return not has_criteria or re.search(LIST, f"{stem} {title.lower()}") is not None


def read(data: bytes, file: str) -> list[Task]:
    text = decode(data, file)
    lines = lines_of(text)
    sections = tasks_by_id(lines)
    outside = lines_outside(lines, list(sections.values()))
    refuse_lost_boxes(text, lines, outside, file)
    _refuse_fenced_task(lines, sections, file)
    context = re.sub(r"\n{3,}", "\n\n", PlanSection(outside).text)[:_MAX_CONTEXT_CHARS]
    quoted_context = re.sub(r"(?m)^(?=.)", "> ", context)
    return in_sequence([_task(id_, section, quoted_context, file) for id_, section in sections.items()])


def mark_done(data: bytes, task: Task) -> bytes:
    """Ticks the task's open steps and sets its status. If it has neither, its heading gets an `[x]`."""
    lines = lines_of(decode(data, None))
    section = tasks_by_id(lines).get(task.id)
    if section is None or section.done:
        return data
    edits = tick_edits((mark for mark in section.marks if mark.is_open), lines)
    if section.status and not section.status.done:
        edits.append(section.status.edit)
    head = section.head
    if not edits and (head.marks or not head.level):  # its first line has a box that is optional or set aside
        edits = tick_edits(section.marks, lines)
    title_start = head.start + len(head.text) - len(head.text.lstrip("# \t"))
    return splice_all(data, edits or [(title_start, title_start, "[x] ")])


def _task(id_: str, section: PlanSection, context: str, file: str) -> Task:
    states: list[Mark | Status] = [*section.head.marks, *filter(None, [section.status])]
    return Task(
        id=id_,
        title=id_and_title(section.head)[1],
        body="\n\n".join(filter(None, [section.text, context])),
        criteria=outline(section.text).criteria,
        done=section.done,
        skipped=not section.done and any(each.is_set_aside for each in states),
        file=file,
        line=section.head.number,
    )


def _refuse_fenced_task(lines: list[Line], sections: dict[str, PlanSection], file: str) -> None:
    """Raises `BadInput` if the heading of the next task in the numbering is inside fenced code.

    That happens when a fence contains another. The inner fence ends the outer one, and the outer one's end
    then opens a new fence, which would hide the tasks below.
    """
    styles = {heading_style(each.head) for each in sections.values() if names_a_task(each.head)} - {None}
    last_number = 0
    for line in lines:
        head = replace(line, is_prose=True)
        if not head.level or heading_style(head) not in styles:
            continue
        id_ = id_and_title(head)[0]
        if not id_.isdecimal():
            continue
        if line.is_prose:
            last_number = int(id_)
        elif int(id_) == last_number + 1 and id_ not in sections and not _is_in_comment(lines, line):
            message = (
                "this task is inside fenced code, so it would never run. Close the fence above it. "
                "Around code that contains ```, use ```` as the fence."
            )
            raise BadInput(message, file, line.number)


def _is_in_comment(lines: list[Line], line: Line) -> bool:
    above = "\n".join(each.text for each in lines[: line.number])
    return above.rfind("<!--") > above.rfind("-->")
