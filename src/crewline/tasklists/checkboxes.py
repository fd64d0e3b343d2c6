"""The outermost checkboxes of a Markdown file, each with the text that belongs to it."""

import re
from dataclasses import dataclass, field

from crewline.tasklists.marks import Line, Mark
from crewline.tasklists.outline import is_criteria_label

_ID = re.compile(
    r"[*`\[]{0,2}(?:Task\s++)?"
    r"(T\d++[a-zA-Z]?(?:[.-]\w++)*+|[A-Z]{1,8}-[A-Z]?\d++[a-z]?(?:\.\d++)*+"
    r"|\d++[a-z]?(?:\.\d++[a-z]?)++|(?<=Task\s)\d++|\d++[a-z]?(?=[.):]))"
    r"[.):]?\\?[*`\]]{0,2}[.:]?(?:\s++(?:[-\N{EN DASH}\N{EM DASH}]\s++)?|$)"
)
_NOT_IDS = ("UTF-", "SHA-", "ISO-", "AES-", "RFC-")


@dataclass
class Section:
    headings: list[str]
    notes: list[str] = field(default_factory=list)
    """Its lines that belong to no checkbox."""


@dataclass
class Box:
    label: str
    """The id that was typed, if any."""
    text: str
    mark: Mark
    line: int
    indent: int
    section: Section
    below: list[str] = field(default_factory=list)
    steps: list[Mark] = field(default_factory=list)
    numbers: set[int] = field(default_factory=set)
    """Those of the lines below that belong to it."""

    @property
    def has_open_step(self) -> bool:
        return any(step.is_open for step in self.steps)

    @property
    def done(self) -> bool:
        return self.mark.done and not self.has_open_step

    def take(self, line: Line, text: str) -> None:
        self.below.append(text)
        self.numbers.add(line.number)
        self.steps += [mark for mark in line.marks if mark.text]


def boxes(lines: list[Line]) -> list[Box]:
    found: list[Box] = []
    section = Section([])
    current: Box | None = None
    early: list[Line] = []
    in_criteria, after_gap = False, False
    for line in lines:
        wide = line.text.expandtabs(4).rstrip()
        indent = len(wide) - len(wide.lstrip("> " if line.marks else None))
        mark = line.marks[0] if line.marks else None
        is_inside = current is not None and indent >= current.indent + 2
        if current and (not wide or (is_inside and _may_nest(lines[current.line - 1], line))):
            current.take(line, wide[current.indent :])
        elif line.rank and not mark:
            above = [each for each in section.headings if _rank(each) < line.rank]
            section, current = Section([*above, line.text.strip()]), None
            in_criteria = any(map(is_criteria_label, section.headings))
        elif mark and in_criteria and not labelled(mark.text)[0]:
            current = None
            if found:
                found[-1].take(line, wide)
            else:
                early.append(line)
        elif mark:
            current = Box(*labelled(mark.text), mark, line.number, indent, section, steps=line.marks[1:])
            found.append(current)
        elif current and not after_gap and not re.match(r"\s*(?:[-*+]\s|---|\*\*|<!--)", line.text):
            current.take(line, wide)  # a wrapped line with no indent
        else:
            current = None
            if line.is_live and wide and not re.match(r"\s*(?:[-*+]|\d+[.)])\s", line.text):
                in_criteria = any(map(is_criteria_label, [line.text, *section.headings]))
            section.notes.append(wide)
        after_gap = not wide
    for box in found:
        box.text = box.text or ("" if box.label else " ".join(" ".join(box.below[:1]).split()))
    found = [box for box in found if box.label or box.text or box.steps]
    for line in early if found else []:  # criteria of the whole list can be met only at its end
        found[-1].take(line, line.text)
    return found


def labelled(text: str) -> tuple[str, str]:
    """The id that starts this text, if one does, and the rest."""
    text = " ".join(text.split())
    found = _ID.match(text)
    if found is None or found[1].startswith(_NOT_IDS):
        return "", text
    rest = text[found.end() :]
    return found[1], rest.replace("**", "", 1) if found[0].count("**") == 1 else rest


def _may_nest(parent: Line, line: Line) -> bool:
    """A quote's `> ` is not an indent below a box that is outside it."""
    return not line.text.startswith(">") or parent.text.startswith(">")


def _rank(heading: str) -> int:
    return len(heading.split()[0])
