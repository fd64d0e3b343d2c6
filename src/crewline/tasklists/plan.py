"""A plan with a heading for each task. The checkboxes below a heading are that task's steps."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from crewline.model.errors import BadInput
from crewline.model.filetext import decode
from crewline.model.task import Task
from crewline.model.text import slug
from crewline.tasklists import checklist
from crewline.tasklists.checkboxes import labelled
from crewline.tasklists.marks import Line, Mark, lines_of, refuse_hidden, ticks
from crewline.tasklists.ordering import in_stages
from crewline.tasklists.outline import is_criteria_label, outline
from crewline.tasklists.splice import splice_all
from crewline.tasklists.status import Status, status_in
from crewline.tasklists.words import LIST, TASK

_NUMBERED = re.compile(
    r"[\W_]*+(?P<word>[^\W\d_]*+)(?P<gap>[\s#-]*+)(?P<number>\d++[a-z]?(?:\.\d++[a-z]?)*+)"
    r"(?!\w)[\s*_.):\N{FULLWIDTH COLON}\N{EN DASH}\N{EM DASH}-]*+(?P<title>.*)"
)
_CONTEXT = 8000


@dataclass(frozen=True)
class _Part:
    """A heading, and the lines that belong to it."""

    lines: list[Line]

    @property
    def marks(self) -> list[Mark]:
        return [mark for line in self.lines for mark in line.marks if not mark.is_tag]

    @property
    def status(self) -> Status | None:
        found = status_in(self.lines)
        return found if found and found.is_known else None

    @property
    def done(self) -> bool:
        if any(mark.is_open for mark in self.marks):
            return False
        if self.status:
            return self.status.done
        return any(mark.done for mark in self.marks) or "✅" in self.lines[0].text

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines).strip().removesuffix("---").strip()


def claims(text: str, file: str) -> bool:
    lines = lines_of(text)
    parts = _headed(lines)
    if not parts or (checklist.has_own_keys(text) and PurePath(file).stem.lower() not in checklist.NAMES):
        return False
    # Criteria for the whole file make it one task, unless its name or its title says that it is a list.
    title = next(line.heading for line in lines if line.rank)
    has_criteria = any(line.is_live and is_criteria_label(line.text) for line in _outside(lines, parts))
    return not has_criteria or re.search(LIST, f"{PurePath(file).stem} {title}".lower()) is not None


def read(data: bytes, file: str) -> list[Task]:
    text = decode(data, file)
    lines = lines_of(text)
    parts = _by_id(lines)
    outside = _outside(lines, list(parts.values()))
    refuse_hidden(text, lines, outside, file)
    _refuse_fenced_task(lines, parts, file)
    context = re.sub(r"(?m)^(?=.)", "> ", re.sub(r"\n{3,}", "\n\n", _Part(outside).text)[:_CONTEXT])
    tasks = []
    for id_, part in parts.items():
        own: list[Mark | Status] = [*part.lines[0].marks, *filter(None, [part.status])]
        task = Task(
            id=id_,
            title=_named(part.lines[0])[1],
            body="\n\n".join(filter(None, [part.text, context])),
            criteria=outline(part.text).criteria,
            done=part.done,
            skipped=not part.done and any(each.is_aside for each in own),
            file=file,
            line=part.lines[0].number,
        )
        tasks.append(task)
    return in_stages(tasks, [[task.id] for task in tasks])


def mark_done(data: bytes, task: Task) -> bytes:
    lines = lines_of(decode(data, None))
    part = _by_id(lines).get(task.id)
    if part is None or part.done:
        return data
    edits = ticks((mark for mark in part.marks if mark.is_open), lines)
    if part.status and not part.status.done:
        edits.append(part.status.edit)
    head = part.lines[0]
    if head.marks or not head.rank:
        edits = edits or ticks(part.marks, lines)
    at = head.start + len(head.text) - len(head.text.lstrip("# \t"))
    return splice_all(data, edits or [(at, at, "[x] ")])


def _headed(lines: list[Line]) -> list[_Part]:
    """The parts that are tasks by their headings, or by the numbers of their steps."""
    sections = [_section(lines, line) for line in lines if line.rank]
    named = [part for part in sections if _names_a_task(part.lines[0])]
    stepped = [part for part in sections if _starts_counting(part)]
    if len(stepped) > 1:
        # A task with no steps is known by a heading like those of the others.
        kinds = {_kind(part.lines[0]) for part in stepped} - {None}
        alike = [part for part in sections if _kind(part.lines[0]) in kinds]
        named += [*stepped, *alike]
    named.sort(key=lambda part: part.lines[0].number)
    if len({part.lines[0].number for part in named}) > 1 and named[0].lines[-1] is lines[-1]:
        named = [part for part in named if part.lines[0] is not named[0].lines[0]]  # the file's title
    parts: list[_Part] = []
    for part in named:
        if not parts or part.lines[0].number > parts[-1].lines[-1].number:
            parts.append(part)
    # Boxes that have ids of their own are the tasks, and the headings only group them.
    ids = [labelled(mark.text)[0] for part in parts for mark in _outermost(part)]
    typed = [id_ for id_ in ids if id_]
    if len(typed) * 2 > len(ids) and len(set(typed)) == len(typed) and len(stepped) < 2:
        return []
    is_alone = len(parts) == 1 and (parts[0].lines[0].rank == 1 or not _starts_counting(parts[0]))
    return [] if is_alone else parts


def _section(lines: list[Line], head: Line) -> _Part:
    rank = head.rank
    end = next((at for at in range(head.number, len(lines)) if 0 < lines[at].rank <= rank), len(lines))
    return _Part(lines[head.number - 1 : end])


def _names_a_task(head: Line) -> bool:
    found = _NUMBERED.match(head.heading)
    return bool(head.marks or (found and re.fullmatch(f"t|us|{TASK}", found["word"].lower())))


def _kind(head: Line) -> tuple[int, str] | None:
    found = _NUMBERED.match(head.heading)
    return (head.rank, found["word"].lower()) if found else None


def _outermost(part: _Part) -> list[Mark]:
    return [line.marks[0] for line in part.lines[1:] if line.marks and not line.text.startswith((" ", "\t"))]


def _starts_counting(part: _Part) -> bool:
    """Whether its own first box is like `Step 1`, in any language."""
    first = next((line for line in part.lines[1:] if line.rank or line.marks), None)
    found = _NUMBERED.match(first.marks[0].text) if first and not first.rank else None
    if found is None or found["number"] != "1" or not found["word"] or "-" in found["gap"]:
        return False
    return not re.fullmatch(f"t|{TASK}", found["word"].lower())


def _outside(lines: list[Line], parts: list[_Part]) -> list[Line]:
    inside = {line.number for part in parts for line in part.lines}
    return [line for line in lines if line.number not in inside]


def _with_index(lines: list[Line], parts: list[_Part]) -> list[_Part]:
    """A box elsewhere that repeats a task's heading, as in a list of progress, belongs to that task."""
    own = [list(part.lines) for part in parts]
    for line in _outside(lines, parts):
        meant = [each for each in own if line.marks and _repeats(line, each[0])]
        if len(meant) == 1:
            meant[0].append(line)
    return [_Part(each) for each in own]


def _repeats(box: Line, head: Line) -> bool:
    (box_id, box_title), (id_, title) = _named(box), _named(head)
    box_kind, kind = _kind(box), _kind(head)
    has_same_word = bool(box_kind and kind and kind[1] and box_kind[1] == kind[1])
    return box_id == id_ and (has_same_word or box_title.lower() == title.lower())


def _by_id(lines: list[Line]) -> dict[str, _Part]:
    """Any other section that has boxes, such as a last check, is a task too."""
    parts, others = _with_index(lines, _headed(lines)), list[list[Line]]()
    for line in _outside(lines, parts):
        if line.rank or not others:
            others.append([])
        others[-1].append(line)
    for other in others:
        first = next((at for at, line in enumerate(other) if _Part([line]).marks), None)
        if first is not None:
            parts.append(_Part(other if other[0].rank else other[first:]))
    found = checklist.with_unique_ids((_named(part.lines[0])[0], part) for part in parts)
    return dict(sorted(found.items(), key=lambda pair: pair[1].lines[0].number))


def _named(head: Line) -> tuple[str, str]:
    """Its id and its title."""
    text = " ".join(head.heading.replace("**", "").split())
    found = _NUMBERED.match(text)
    if found is None:
        return slug(text).lower(), text or "unnamed"
    is_code = found["word"].isascii() and found["word"].isupper() and " " not in found["gap"]
    return text[found.start("word" if is_code else "number") : found.end("number")], found["title"] or text


def _refuse_fenced_task(lines: list[Line], parts: dict[str, _Part], file: str) -> None:
    """A fence inside a fence ends the outer one early, and what follows is then taken for code."""
    kinds = {_kind(part.lines[0]) for part in parts.values() if _names_a_task(part.lines[0])} - {None}
    latest = 0
    for line in lines:
        head = Line(line.number, line.start, line.text, True, line.marks)
        if head.rank and _kind(head) in kinds and (id_ := _named(head)[0]).isdecimal():
            if line.is_live:
                latest = int(id_)
            elif int(id_) == latest + 1 and id_ not in parts and not _is_in_comment(lines, line):
                message = "this task is inside fenced code. Close the fence above it"
                raise BadInput(f"{message}, and use ```` around code that holds ```.", file, line.number)


def _is_in_comment(lines: list[Line], line: Line) -> bool:
    above = "\n".join(each.text for each in lines[: line.number])
    return above.rfind("<!--") > above.rfind("-->")
