"""A Markdown checklist: a plain one, or one from Spec Kit, OpenSpec or Kiro.

Each outermost box is a task, which waits for the task above it. Neighbours with `[P]` or `(P)` under one
heading may run together. "depends on T012" and `_Depends: 1.2_` add dependencies. Kiro's graph of waves is
not used. A task's id is the one that was typed, or else its first words.
"""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath
from typing import TypeVar

from crewline.model.errors import BadInput
from crewline.model.filetext import decode, with_lf
from crewline.model.task import Task
from crewline.model.text import slug
from crewline.tasklists.checkboxes import Box, boxes, split_id
from crewline.tasklists.marks import Line, lines_of, refuse_lost_boxes, tick_edits
from crewline.tasklists.ordering import in_stages
from crewline.tasklists.outline import outline
from crewline.tasklists.shape import criteria_heading, only_shows_boxes
from crewline.tasklists.splice import splice_all

Item = TypeVar("Item")
NAMES = ("tasks", "todo", "checklist")
_OWN_KEY = r"(?im)^\W*(?:id|status|depends.?on|mode|tier|verify|edits.?tests|tdd)\W*:"
_TAGS = r"(?:(?:\[P\]|\(P\)|\[US\d+\])\s*)*"
_DEPENDS_ON = r"(?i)(?:\bdepends\s+on\b:?|depends:|\bblocked\s+by\b:?)([^)\n]*)"
_MAX_NOTES_CHARS = 3000
"""The most characters of a section's own text that each of its tasks gets."""


def claims(text: str, file: str) -> bool:
    """Whether this is a list of tasks, and not one task that has checkboxes of its own."""
    text = with_lf(text)
    lines = lines_of(text)
    found = boxes(lines)
    is_named = PurePath(file).stem.lower() in NAMES
    if has_task_front_matter(text):
        return is_named and any(box.label for box in found)
    if outline(text).criteria:
        return bool(found) and (is_named or any(re.match(r"T\d", box.label) for box in found))
    has_boxes = any(not mark.is_tag for box in found for mark in (box.mark, *box.steps))
    return is_named or (has_boxes and not only_shows_boxes(lines) and not criteria_heading(lines, file))


def has_task_front_matter(text: str) -> bool:
    """Whether the text starts with the front matter of a task file."""
    front = re.match(r"(?s)\s*---.*?\n\s*---", with_lf(text))
    return bool(front and re.search(_OWN_KEY, front[0]))


def read(data: bytes, file: str) -> list[Task]:
    text = decode(data, file)
    lines = lines_of(text)
    found = _by_id(lines)
    inside = {number for box in found.values() for number in box.line_numbers}
    refuse_lost_boxes(text, lines, (line for line in lines if line.number not in inside), file)
    if not found:
        raise BadInput('no tasks found. Write each as a line such as "- [ ] Add a footer".', file)
    # `[~]` means queued in Kiro's lists, and skipped in all others.
    is_kiro = "_Requirements:" in text
    # Kiro may leave 2.1 unindented below 2. Task 2 is then only a heading for its group.
    groups = {id_.rpartition(".")[0] for id_ in found} & found.keys()
    notes = _note_ids(found)
    tasks: list[Task] = []
    stages: list[list[str]] = []
    parallel_section = None
    for id_, box in found.items():
        tags = found_tags[0] if (found_tags := re.match(_TAGS, box.text)) else ""
        is_queued = is_kiro and box.mark.sign == "~"
        is_set_aside = (id_ in groups and not box.has_open_step) or (box.mark.is_set_aside and not is_queued)
        task = Task(
            id=id_,
            title=box.text[len(tags) :] or id_,
            body=_body(box, found.get(id_.rpartition(".")[0])),
            depends_on=[each for each in _stated_dependencies(box, found) if each != id_],
            done=box.done,
            skipped=(is_set_aside or id_ in notes) and not box.done,
            file=file,
            line=box.line,
        )
        tasks.append(task)
        is_parallel = "P" in tags
        if not is_parallel or parallel_section is not box.section:
            stages.append([])
        stages[-1].append(id_)
        parallel_section = box.section if is_parallel else None
    return in_stages(tasks, stages)


def mark_done(data: bytes, task: Task) -> bytes:
    """Ticks the task's box and its open steps, which would otherwise keep it open."""
    lines = lines_of(decode(data, None))
    found = _by_id(lines)
    if box := found.get(task.id):
        return splice_all(data, tick_edits([box.mark, *(step for step in box.steps if step.is_open)], lines))
    # A run stored by an older release may have a task that this release reads as a step or a criterion.
    steps = (mark for line in lines for mark in line.marks if not mark.done)
    return splice_all(data, tick_edits([s for s in steps if _id_of(*split_id(s.text)) == task.id][:1], lines))


def reopened(data: bytes) -> dict[str, str]:
    """The text of each task that is ticked and has an open step, by its id."""
    found = _by_id(lines_of(decode(data, None)))
    return {id_: _own_text(box) for id_, box in found.items() if box.mark.done and not box.done}


def _note_ids(found: dict[str, Box]) -> set[str]:
    """The ids of items such as `- [RFC] …` that are only notes: their section has no real checkbox."""
    # A ticked `- [x] [api] …` is not a real checkbox here, or marking one task would skip the others.
    if all(box.mark.text.startswith("[") for box in found.values()):
        return set()
    with_boxes = {
        id(box.section) for box in found.values() if not all(m.is_tag for m in (box.mark, *box.steps))
    }
    return {id_ for id_, box in found.items() if id(box.section) not in with_boxes}


def _by_id(lines: list[Line]) -> dict[str, Box]:
    return with_unique_ids((_id_of(box.label, box.text), box) for box in boxes(lines))


def with_unique_ids(named: Iterable[tuple[str, Item]]) -> dict[str, Item]:
    """The items by id. A repeated name gets a number: `T012`, `T012-2`."""
    found: dict[str, Item] = {}
    seen = Counter[str]()
    for name, item in named:
        id_ = name
        while id_ in found:
            seen[name] += 1
            id_ = f"{name}-{seen[name] + 1}"
        found[id_] = item
    return found


def _id_of(label: str, text: str) -> str:
    """A task's id: its label, or else its first words. Unlike a position, they survive a line added above."""
    return label or slug(re.sub(f"^{_TAGS}", "", text)).lower()


def _own_text(box: Box) -> str:
    return "\n".join([f"{box.label} {box.text}".strip(), *box.below]).strip()


def _body(box: Box, group: Box | None) -> str:
    """The task's own text, then its headings and its section's notes as a quote.

    No other task's checkbox is included, so that ticking those does not change this task's fingerprint.
    """
    notes = re.sub(r"\n{3,}", "\n\n", "\n".join(box.section.notes)).strip("\n -")[:_MAX_NOTES_CHARS]
    around = "\n\n".join(filter(None, [*box.section.headings, notes, _own_text(group) if group else ""]))
    return "\n\n".join(filter(None, [_own_text(box), re.sub(r"(?m)^(?=.)", "> ", around)]))


def _stated_dependencies(box: Box, found: dict[str, Box]) -> list[str]:
    """The ids that follow "depends on", up to the first word that is not an id. `T1-T3` is a range."""
    needs: list[str] = []
    for clause in re.findall(_DEPENDS_ON, _own_text(box)):
        for word in re.findall(r"[^\W_]+(?:[.\N{EN DASH}-][^\W_]+)*", clause):
            bounds = re.split(r"[\N{EN DASH}-]", word)
            if word not in found and len(bounds) == 2 and found.keys() >= set(bounds):
                ids = list(found)
                needs += ids[ids.index(bounds[0]) : ids.index(bounds[1]) + 1]
            elif word in found or (re.fullmatch(r"T\d+", word) and not box.done):
                needs.append(word)
            elif word.lower() not in ("and", "task", "tasks"):
                break
    return needs
