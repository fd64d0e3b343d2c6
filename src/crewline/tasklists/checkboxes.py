"""The outermost checkboxes of a Markdown file, each with the text that belongs to it."""

import re
from dataclasses import dataclass, field

from crewline.tasklists.outline import is_criteria_label, quoted_lines

# `[P]` starts a note in Spec Kit's files, and `[x](...)` is a link. Kiro's `*` means optional.
_BOX = re.compile(r"\s*+(?:[-*+]|\d{1,9}[.)])\s*+\[(\s*+[xX✓✔~/>!?-]?\s*+)\](?![(\[])(?:\\?\*(?=\s))?(.*)")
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
    mark: str
    span: tuple[int, int]
    """Of what is between the brackets."""
    line: int
    indent: int
    section: Section
    below: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return self.mark in ("x", "X", "✓", "✔")


def boxes(text: str) -> list[Box]:
    found: list[Box] = []
    quoted, section = quoted_lines(text), Section([])
    current: Box | None = None
    in_criteria, after_gap = False, False
    for number, whole in enumerate(re.finditer(r"([^\r\n]*+)(?:\r\n|\r|\n|\Z)", text)):
        line, is_live = whole[1], number not in quoted
        wide = line.expandtabs(4).rstrip()
        indent = len(wide) - len(wide.lstrip())
        box = _BOX.match(line) if is_live else None
        if current and (not wide or indent >= current.indent + 2):
            current.below.append(wide[current.indent :])
        elif is_live and re.match(r" {0,3}#{1,6}\s", line):
            above = [each for each in section.headings if _rank(each) < _rank(line)]
            section, current = Section([*above, line.strip()]), None
            in_criteria = any(map(is_criteria_label, section.headings))
        elif box and box[2].strip() and (_labelled(box[2])[0] or not in_criteria):
            span = (whole.start() + box.start(1), whole.start() + box.end(1))
            current = Box(*_labelled(box[2]), box[1].strip(), span, number + 1, indent, section)
            found.append(current)
        elif current and not after_gap and not re.match(r"\s*(?:[-*+]\s|---|\*\*|<!--)", line):
            current.below.append(wide)  # a wrapped line with no indent
        else:
            current = None
            if is_live and wide and not re.match(r"\s*(?:[-*+]|\d+[.)])\s", line):
                in_criteria = any(map(is_criteria_label, [line, *section.headings]))
            section.notes.append(wide)
        after_gap = not wide
    return found


def _labelled(text: str) -> tuple[str, str]:
    text = " ".join(text.split())
    found = _ID.match(text)
    if found is None or found[1].startswith(_NOT_IDS):
        return "", text
    rest = text[found.end() :]
    return found[1], rest.replace("**", "", 1) if found[0].count("**") == 1 else rest


def _rank(heading: str) -> int:
    return len(heading.split()[0])
