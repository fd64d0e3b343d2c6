"""The outermost checkboxes of a Markdown file, each with the text that belongs to it."""

import re
from dataclasses import dataclass, field

from crewline.tasklists.marks import Line, Mark
from crewline.tasklists.outline import is_criteria_label

_ID = re.compile(
    r"[*`\[]{0,2}(?:Task\s++)?"
    r"(T\d++[a-zA-Z]?(?>(?:[.-]\w++)*)|[A-Z]{1,8}-[A-Z]?\d++[a-z]?(?>(?:\.\d++)*)"
    r"|\d++[a-z]?(?>(?:\.\d++[a-z]?)+)|(?<=Task\s)\d++|\d++[a-z]?(?=[.):]))"
    r"[.):]?\\?[*`\]]{0,2}[.:]?(?:\s++(?:[-\N{EN DASH}\N{EM DASH}]\s++)?|$)"
)
"""An id at the start of a box's text, such as `T001`, `API-7`, `1.2`, `Task 3` or `3.`."""
_NOT_IDS = ("UTF-", "SHA-", "ISO-", "AES-", "RFC-")


@dataclass
class Section:
    """The part of a file under one heading."""

    headings: list[str]
    """Its own heading, last, and those above it."""
    notes: list[str] = field(default_factory=list)
    """Its lines that belong to no checkbox."""


@dataclass
class Box:
    """An outermost checkbox. The checkboxes nested in it are its steps."""

    label: str
    """The id that starts its text. Empty if there is none."""
    text: str
    mark: Mark
    line: int
    indent: int
    section: Section
    below: list[str] = field(default_factory=list)
    """The text of the further lines that belong to it."""
    steps: list[Mark] = field(default_factory=list)
    line_numbers: set[int] = field(default_factory=set)
    """The numbers of those lines."""

    @property
    def has_open_step(self) -> bool:
        return any(step.is_open for step in self.steps)

    @property
    def done(self) -> bool:
        """An open step keeps a ticked box open."""
        return self.mark.done and not self.has_open_step

    def add_line(self, line: Line, text: str) -> None:
        self.below.append(text)
        self.line_numbers.add(line.number)
        self.steps += [mark for mark in line.marks if mark.text]


def boxes(lines: list[Line]) -> list[Box]:
    """The outermost boxes. A box with no id under a criteria heading is a step of the box above it."""
    found: list[Box] = []
    section = Section([])
    current: Box | None = None
    leading_criteria: list[Line] = []
    in_criteria, after_gap = False, False
    for line in lines:
        expanded = line.text.expandtabs(4).rstrip()
        indent = len(expanded) - len(expanded.lstrip("> " if line.marks else None))
        mark = line.marks[0] if line.marks else None
        is_inside = current is not None and indent >= current.indent + 2
        if current and (not expanded or (is_inside and _may_nest(lines[current.line - 1], line))):
            current.add_line(line, expanded[current.indent :])
        elif line.level and not mark:
            above = [each for each in section.headings if _level(each) < line.level]
            section, current = Section([*above, line.text.strip()]), None
            in_criteria = any(map(is_criteria_label, section.headings))
        elif mark and in_criteria and not split_id(mark.text)[0]:
            current = None
            if found:
                found[-1].add_line(line, expanded)
            else:
                leading_criteria.append(line)
        elif mark:
            current = Box(*split_id(mark.text), mark, line.number, indent, section, steps=line.marks[1:])
            found.append(current)
        elif current and not after_gap and not re.match(r"\s*(?:[-*+]\s|---|\*\*|<!--)", line.text):
            current.add_line(line, expanded)  # a wrapped line with no indent
        else:
            current = None
            if line.is_prose and expanded and not re.match(r"\s*(?:[-*+]|\d+[.)])\s", line.text):
                in_criteria = any(map(is_criteria_label, [line.text, *section.headings]))
            section.notes.append(expanded)
        after_gap = not expanded
    for box in found:
        box.text = box.text or ("" if box.label else " ".join(" ".join(box.below[:1]).split()))
    found = [box for box in found if box.label or box.text or box.steps]
    for line in leading_criteria if found else []:  # criteria of the whole list can be met only at its end
        found[-1].add_line(line, line.text)
    return found


def split_id(text: str) -> tuple[str, str]:
    """Splits a text into the id that starts it, which may be empty, and the rest."""
    text = " ".join(text.split())
    found = _ID.match(text)
    if found is None or found[1].startswith(_NOT_IDS):
        return "", text
    rest = text[found.end() :]
    return found[1], rest.replace("**", "", 1) if found[0].count("**") == 1 else rest


def _may_nest(parent: Line, line: Line) -> bool:
    """Whether `line` can be nested in `parent`. A quote's `> ` is no indent below a box outside the quote."""
    return not line.text.startswith(">") or parent.text.startswith(">")


def _level(heading: str) -> int:
    return len(heading.split()[0])
