"""Splits a Markdown file into lines, and finds the checkboxes on them, however they are written.

`[x]`, other ticks and words for done mean done. `[~]` and `[skip]` set a task aside. Any other sign, such as
`[-]`, `[/]` or `[WIP]`, means open. Boxes in fenced code or in a comment do not count.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from crewline.model.errors import BadInput
from crewline.model.syntax.yamltext import fold
from crewline.tasklists.outline import quoted_lines, unclosed_blocks
from crewline.tasklists.splice import Edit
from crewline.tasklists.words import ALSO_DONE, DONE, OPEN, SET_ASIDE

_BULLET = r"(?:[-*+•]|\d{1,9}[.)])"
# The usual form, `- [ ] text`. `[x](...)` is a link, and Kiro's `[ ]*` means optional.
_PLAIN = re.compile(rf"\s*+{_BULLET}\s*+\[(\s*+[xX✓✔~/>!?-]?\s*+)\](?![(\[])(\\?\*(?=\s))?(.*)")
_LEAD = rf"[\s>]*+(?:#{{1,6}}\s++)?(?>(?:{_BULLET}\s++)*)(?:\*\*|__)?"
# A box in a quote, a heading or bold text, with escaped brackets, or with no bullet.
_LOOSE = re.compile(rf"{_LEAD}\\?\[(\s++|[xX])\\?\](?!\()(?:\*\*(?=\s))?(\\?\*(?=\s))?(.*)")
# A word in brackets: `- [WIP] text`.
_WORD = re.compile(rf"[\s>]*+(?>(?:{_BULLET}\s++)+)\[([^\[\]]{{1,20}})\]()\s++(.*)")
_GLYPH = re.compile(rf"{_LEAD}([☐⬜☑☒])()\ufe0f?(.*)")
# A box in a table's cell.
_CELL = re.compile(r"(?<=\|)\s*+(?:-\s++)?(?:\[(\s++|[xX])\](?![(\[])|([☐⬜☑☒]))")
_NOT_A_STATE = re.compile(r"P\??|Story\??|US\w*|\^?\d+")
"""Spec Kit's tags, which also start its notes, and footnotes such as `[1]`."""
_LEGEND = re.compile(r"[-*] \[P\] (?!T\d)")
"""The first line of the notes in which Spec Kit explains its tags."""
_TICKS = ("x", "✓", "✔", "✅", "☑", "☒", "\N{CYRILLIC SMALL LETTER HA}", "\N{MULTIPLICATION SIGN}")
_STRAY = re.compile(
    rf"(?i)<input(?![^>]*checked)[^>]*checkbox|(?:^[\s>]*+{_BULLET}\s.*|<li>\s*|<td>\s*)\[ \]"
)
"""An open box in a place or a form that no task can come from."""


@dataclass(frozen=True)
class Mark:
    """One checkbox."""

    sign: str
    """What is between the brackets."""
    span: tuple[int, int]
    """Where the sign is in the file's text."""
    text: str
    is_optional: bool = False
    is_tag: bool = False
    """The brackets contain an unknown word, as in `[api]`.

    It stays in the text, and a tick goes before it.
    """

    @property
    def done(self) -> bool:
        return fold(self.sign).rstrip("\ufe0f") in (*_TICKS, *DONE, *ALSO_DONE)

    @property
    def is_set_aside(self) -> bool:
        return fold(self.sign) in ("~", *SET_ASIDE)

    @property
    def is_open(self) -> bool:
        return not (self.done or self.is_set_aside or self.is_optional or self.is_tag)


@dataclass(frozen=True)
class Line:
    number: int
    start: int
    text: str
    is_prose: bool
    """It is outside fenced code and comments."""
    marks: list[Mark]
    """Only a table's row has more than one."""

    @property
    def level(self) -> int:
        """The level of its heading, from 1 to 6. It is 0 if the line is not a heading."""
        found = re.match(r" {0,3}(#{1,6})\s", self.text) if self.is_prose else None
        return len(found[1]) if found else 0

    @property
    def heading(self) -> str:
        return (self.marks[0].text if self.marks else self.text.strip().strip("#")).strip()


def lines_of(text: str) -> list[Line]:
    quoted = quoted_lines(text)
    links = {name.lower() for name in re.findall(r"(?:\A|[\r\n]) {0,3}\[([^\[\]\r\n]+)\]:", text)}
    lines: list[Line] = []
    for index, whole in enumerate(re.finditer(r"([^\r\n]*+)(?:\r\n|\r|\n|\Z)", text)):
        is_prose = index not in quoted
        marks = _marks(whole[1], whole.start(), links) if is_prose else []
        if marks and marks[0].is_tag and lines and _LEGEND.match(lines[-1].text):
            marks = []
        lines.append(Line(index + 1, whole.start(), whole[1], is_prose, marks))
    return lines


def tick_edits(marks: Iterable[Mark], lines: list[Line]) -> list[Edit]:
    """The edits that tick these boxes, with `x` or `X`, whichever the file uses more."""
    signs = Counter(mark.sign for line in lines for mark in line.marks)
    tick = "X" if signs["X"] > signs["x"] else "x"
    return [
        (*mark.span, "☑" if mark.sign in ("☐", "⬜") else f"{tick}] [" if mark.is_tag else tick)
        for mark in marks
        if not mark.done
    ]


def refuse_lost_boxes(text: str, lines: list[Line], outside: Iterable[Line], file: str) -> None:
    """Raises `BadInput` if an open box would be in no task.

    `outside` are the lines that belong to no task.
    """
    for start, end in unclosed_blocks(text):
        for line in lines[start:end]:
            if any(mark.is_open for mark in _marks(line.text, 0, set())):
                message = (
                    "this code fence or comment is never closed, "
                    f"so it hides the checkbox on line {line.number}. Close it."
                )
                raise BadInput(message, file, start + 1)
    for line in outside:
        words = re.sub(r"`[^`]*`", "", line.text)
        # A line that shows both an open and a ticked box is a legend.
        if line.is_prose and not line.marks and _STRAY.search(words) and "[x]" not in words.lower():
            message = (
                'this open box belongs to no task. To make it a task, start its line with "- [ ]". '
                "If it is only an example, put it in backticks."
            )
            raise BadInput(message, file, line.number)


def _is_tag(sign: str) -> bool:
    is_state = fold(sign) in (*OPEN, *DONE, *ALSO_DONE, *SET_ASIDE)
    return not is_state and (sign == "P" or len(re.findall(r"\w", sign)) > 1)


def _marks(line: str, at: int, links: set[str]) -> list[Mark]:
    """The boxes on a line that starts at the offset `at`. `links` are the file's link labels."""
    if line.lstrip("> \t").startswith("|"):
        text = " ".join(filter(None, map(str.strip, _CELL.sub("", line.lstrip("> \t")).split("|"))))
        cells = [cell.span(cell.lastindex or 0) for cell in _CELL.finditer(line)]
        return [Mark(line[start:end].strip(), (at + start, at + end), text) for start, end in cells]
    for form in (_PLAIN, _LOOSE, _GLYPH, _WORD):
        if found := form.match(line):
            sign, span = found[1].strip(), (at + found.start(1), at + found.end(1))
            is_note = sign.lower() in links or _NOT_A_STATE.fullmatch(sign)
            if form is _WORD and is_note and not re.match(r"T\d", found[3]):
                return []
            if form is _WORD and _is_tag(sign):
                return [Mark("", (span[0], span[0]), line[found.start(1) - 1 :].strip(), is_tag=True)]
            return [Mark(sign, span, found[3].strip(), bool(found[2]))]
    return []
