"""A status in the text of a task: `Status: done`, or `Done` under the heading `Status`."""

import re
from dataclasses import dataclass

from crewline.model.syntax.yamltext import fold
from crewline.tasklists.marks import Line
from crewline.tasklists.splice import Edit
from crewline.tasklists.words import ALSO_DONE, DONE, IN_REVIEW, OPEN, SET_ASIDE, STATUS

_FIELD = re.compile(rf"(?i)[\W_]*+(?:{STATUS})[*_\s]*+[:|\N{{FULLWIDTH COLON}}]")
_VALUE = re.compile(r"[\W_]*+(\w++(?>(?:[ '/-]\w++)*))")


@dataclass(frozen=True)
class Status:
    value: str
    span: tuple[int, int]

    @property
    def done(self) -> bool:
        return fold(self.value) in (*DONE, *ALSO_DONE)

    @property
    def is_set_aside(self) -> bool:
        return fold(self.value) in SET_ASIDE

    @property
    def is_in_review(self) -> bool:
        return fold(self.value) in IN_REVIEW

    @property
    def is_known(self) -> bool:
        """Whether the value is a task's status. If not, it may be something else, such as an HTTP status."""
        return self.done or self.is_set_aside or fold(self.value) in OPEN

    @property
    def edit(self) -> Edit:
        """The edit that changes it to done."""
        return *self.span, "Done" if self.value[0].isupper() else "done"


def status_in(lines: list[Line]) -> Status | None:
    """The status below the title, or in a section of its own.

    Other sections may mean something else by it.
    """
    live = [line for line in lines if line.is_prose and line.text.strip()]
    levels: list[int] = []
    is_top = True
    for line, following in zip(live, [*live[1:], None], strict=False):
        # The top ends at the third heading or at the first checkbox.
        is_top = is_top and len(levels) < 2 and (line.level > 0 or not line.marks)
        may_be_status = not line.marks and (is_top or 0 < line.level <= min(levels, default=1) + 1)
        if may_be_status and (field := _FIELD.match(line.text)) and (found := _value(line, field.end())):
            return found
        if may_be_status and following and re.fullmatch(rf"(?i)[\W_]*+(?:{STATUS})[\W_]*+", line.text):
            return None if following.level or following.marks else _value(following, 0)
        if line.level:
            levels.append(line.level)
    return None


def _value(line: Line, start: int) -> Status | None:
    found = _VALUE.match(line.text, start)
    if found is None:
        return None
    value, at = found[1].rstrip("_"), line.start + found.start(1)
    return Status(value, (at, at + len(value)))
