"""Finds which sections of a Markdown plan are tasks, in any language.

A section is a task if its heading says so, as `### Task 3: Export` does. It is also a task if its checkboxes
start again at `Step 1`, as those of at least one other section do.
"""

import re
from dataclasses import dataclass

from crewline.model.text import slug
from crewline.tasklists.checkboxes import split_id
from crewline.tasklists.checklist import with_unique_ids
from crewline.tasklists.marks import Line, Mark
from crewline.tasklists.status import Status, status_in
from crewline.tasklists.words import TASK

_NUMBERED = re.compile(
    r"[\W_]*+(?P<word>[^\W\d_]*+)(?P<gap>[\s#-]*+)(?P<number>\d++[a-z]?(?>(?:\.\d++[a-z]?)*))"
    r"(?!\w)[\s*_.):\N{FULLWIDTH COLON}\N{EN DASH}\N{EM DASH}-]*+(?P<title>.*)"
)
"""A text such as `Task 3: Export`, `US-001 Export` or `2.1 Export`. The word may be empty."""


@dataclass(frozen=True)
class PlanSection:
    """A heading, and the lines that belong to it."""

    lines: list[Line]

    @property
    def head(self) -> Line:
        return self.lines[0]

    @property
    def marks(self) -> list[Mark]:
        """Its checkboxes. In a plan, `- [api] …` is only text."""
        return [mark for line in self.lines for mark in line.marks if not mark.is_tag]

    @property
    def status(self) -> Status | None:
        found = status_in(self.lines)
        return found if found and found.is_known else None

    @property
    def done(self) -> bool:
        """An open box keeps it open. Otherwise a status decides, or else any tick."""
        if any(mark.is_open for mark in self.marks):
            return False
        if self.status:
            return self.status.done
        return any(mark.done for mark in self.marks) or "✅" in self.head.text

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines).strip().removesuffix("---").strip()


def tasks_by_id(lines: list[Line]) -> dict[str, PlanSection]:
    """All tasks of a plan in the file's order: `task_sections`, and any other section that has checkboxes."""
    sections = _with_progress_boxes(lines, task_sections(lines))
    sections += _other_sections_with_boxes(lines_outside(lines, sections))
    found = with_unique_ids((id_and_title(section.head)[0], section) for section in sections)
    return dict(sorted(found.items(), key=lambda pair: pair[1].head.number))


def task_sections(lines: list[Line]) -> list[PlanSection]:
    """The sections that make the file a plan. Empty if it is not a plan."""
    sections = [_section_at(lines, line) for line in lines if line.level]
    candidates = [section for section in sections if names_a_task(section.head)]
    with_steps = [section for section in sections if _starts_with_step_one(section)]
    steps_restart = len(with_steps) > 1
    if steps_restart:
        # A task with no steps is recognised by a heading like those of the others.
        styles = {heading_style(section.head) for section in with_steps} - {None}
        candidates += [*with_steps, *(each for each in sections if heading_style(each.head) in styles)]
    tasks = _outermost_sections(candidates, lines[-1])
    if not steps_restart and _boxes_have_own_ids(tasks):
        return []  # a checklist: the boxes are the tasks, and the headings only group them
    if len(tasks) == 1 and (tasks[0].head.level == 1 or not _starts_with_step_one(tasks[0])):
        return []  # a task file, which happens to have a heading such as `# Task 7`
    return tasks


def lines_outside(lines: list[Line], sections: list[PlanSection]) -> list[Line]:
    inside = {line.number for section in sections for line in section.lines}
    return [line for line in lines if line.number not in inside]


def id_and_title(head: Line) -> tuple[str, str]:
    """`Task 3: Export` has the id `3`, `US-001 Export` has `US-001`, and `Last check` has `last-check`."""
    text = " ".join(head.heading.replace("**", "").split())
    found = _NUMBERED.match(text)
    if found is None:
        return slug(text).lower(), text or "unnamed"
    word_is_prefix = found["word"].isascii() and found["word"].isupper() and " " not in found["gap"]
    start = found.start("word" if word_is_prefix else "number")
    return text[start : found.end("number")], found["title"] or text


def names_a_task(head: Line) -> bool:
    """Whether a heading has a checkbox, or a word for "task" and a number."""
    found = _NUMBERED.match(head.heading)
    return bool(head.marks or (found and re.fullmatch(f"t|us|{TASK}", found["word"].lower())))


def heading_style(head: Line) -> tuple[int, str] | None:
    """The level of a numbered heading, and the word before its number. A plan's tasks share both."""
    found = _NUMBERED.match(head.heading)
    return (head.level, found["word"].lower()) if found else None


def _section_at(lines: list[Line], head: Line) -> PlanSection:
    level = head.level
    end = next((at for at in range(head.number, len(lines)) if 0 < lines[at].level <= level), len(lines))
    return PlanSection(lines[head.number - 1 : end])


def _starts_with_step_one(section: PlanSection) -> bool:
    """Whether the first box above any subheading is like `Step 1`. `Task 1` and `US-1` are ids, not steps."""
    first = next((line for line in section.lines[1:] if line.level or line.marks), None)
    found = _NUMBERED.match(first.marks[0].text) if first and not first.level else None
    if found is None or found["number"] != "1" or not found["word"] or "-" in found["gap"]:
        return False
    return not re.fullmatch(f"t|{TASK}", found["word"].lower())


def _outermost_sections(candidates: list[PlanSection], last_line: Line) -> list[PlanSection]:
    """The candidates in order, without repeats and without those nested in another."""
    by_line = {section.head.number: section for section in candidates}
    ordered = [by_line[number] for number in sorted(by_line)]
    if len(ordered) > 1 and ordered[0].lines[-1] is last_line:
        del ordered[0]  # it contains all the others, so it is the file's title
    outermost: list[PlanSection] = []
    for section in ordered:
        if not outermost or section.head.number > outermost[-1].lines[-1].number:
            outermost.append(section)
    return outermost


def _boxes_have_own_ids(sections: list[PlanSection]) -> bool:
    """Whether most of the unindented boxes start with an id, and no id is repeated."""
    lines = [line for section in sections for line in section.lines[1:]]
    boxes = [line.marks[0] for line in lines if line.marks and not line.text.startswith((" ", "\t"))]
    ids = [id_ for box in boxes if (id_ := split_id(box.text)[0])]
    return len(ids) * 2 > len(boxes) and len(set(ids)) == len(ids)


def _with_progress_boxes(lines: list[Line], sections: list[PlanSection]) -> list[PlanSection]:
    """Adds to each task any box elsewhere that repeats its heading, as in a progress list at the top."""
    extended = [PlanSection(list(section.lines)) for section in sections]
    for line in lines_outside(lines, sections):
        matching = [section for section in extended if line.marks and _repeats_heading(line, section.head)]
        if len(matching) == 1:
            matching[0].lines.append(line)
    return extended


def _repeats_heading(box: Line, head: Line) -> bool:
    """Whether both have the same id, and also the same title or the same word before the number."""
    (box_id, box_title), (head_id, head_title) = id_and_title(box), id_and_title(head)
    box_style, head_style = heading_style(box), heading_style(head)
    has_same_word = bool(box_style and head_style and head_style[1] and box_style[1] == head_style[1])
    return box_id == head_id and (has_same_word or box_title.lower() == head_title.lower())


def _other_sections_with_boxes(outside: list[Line]) -> list[PlanSection]:
    """Splits the lines outside the tasks at each heading, and keeps the parts with boxes, so none is lost."""
    parts: list[list[Line]] = []
    for line in outside:
        if line.level or not parts:
            parts.append([])
        parts[-1].append(line)
    sections = []
    for part in parts:
        first_box = next((at for at, line in enumerate(part) if PlanSection([line]).marks), None)
        if first_box is not None:
            # With no heading, the first box gives the task its name.
            sections.append(PlanSection(part if part[0].level else part[first_box:]))
    return sections
