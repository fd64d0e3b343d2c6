"""Beads' issues.jsonl: an issue on each line.

An issue waits for its children, and for whatever blocks it or its ancestors. Deferred and pinned issues,
templates, messages and epics with children are skipped.

The file is an export, so after the merge the user must run `bd import` before Beads exports again. The done
mark follows Beads' source code, and was never tried with `bd`.
"""

import json
import re
import unicodedata
from datetime import UTC, datetime, timedelta

from pydantic import Field

from crewline.model.base import Record
from crewline.model.syntax.yamltext import fold
from crewline.model.task import Task
from crewline.tasklists.jsontext import Value, parse_lines
from crewline.tasklists.ordering import with_implied
from crewline.tasklists.outline import outline
from crewline.tasklists.words import SET_ASIDE

_BLOCKING = ("blocks", "conditional-blocks", "waits-for")
_NOT_WORK = ("message", "gate", "event", "agent", "role")


class _Link(Record):
    depends_on_id: str
    type: str = "blocks"


class _Comment(Record):
    text: str = ""


class _Issue(Record):
    id: str
    title: str
    description: str = ""
    design: str = ""
    notes: str = ""
    acceptance_criteria: str = ""
    comments: list[_Comment] = []
    status: str = "open"
    issue_type: str = "task"
    priority: float = Field(2, allow_inf_nan=False)
    dependencies: list[_Link] = []
    pinned: bool = False
    ephemeral: bool = False
    is_template: bool = False
    updated_at: str = ""
    created_at: str = ""

    @property
    def done(self) -> bool:
        return fold(self.status) in ("closed", "done")

    @property
    def is_set_aside(self) -> bool:
        is_work = not (self.pinned or self.ephemeral or self.is_template or self.issue_type in _NOT_WORK)
        return not is_work or fold(self.status) in ("pinned", *SET_ASIDE)

    def linked(self, *types: str) -> list[str]:
        """The ids that this issue links to with one of these types of link."""
        return [
            link.depends_on_id for link in self.dependencies if _letters(link.type) in map(_letters, types)
        ]


def claims(text: str, file: str) -> bool:
    return '"title"' in text


def read(data: bytes, file: str) -> list[Task]:
    every = sorted(_issues(data, file), key=lambda pair: pair[0].priority)
    deleted = {issue.id for issue, _ in every if issue.status == "tombstone"}
    found = [(issue, place) for issue, place in every if issue.id not in deleted]
    by_id = {issue.id: issue for issue, _ in found}
    children: dict[str, list[str]] = {}
    for issue in by_id.values():
        for parent in issue.linked("parent-child"):
            children.setdefault(parent, []).append(issue.id)
    tasks, implied = [], {}
    for issue, place in found:
        ancestors = _ancestors(issue, by_id)
        needs = [] if issue.done else [id_ for id_ in issue.linked(*_BLOCKING) if id_ not in deleted]
        if not issue.done:
            inherited = [id_ for each in ancestors for id_ in each.linked(*_BLOCKING) if id_ in by_id]
            family = {issue.id, *(id_ for each in ancestors for id_ in children.get(each.id, []))}
            implied[issue.id] = [*children.get(issue.id, []), *(i for i in inherited if i not in family)]
        is_grouping_epic = issue.issue_type == "epic" and issue.id in children
        texts = [issue.description, issue.design, issue.notes, *(each.text for each in issue.comments)]
        texts += [
            re.sub(r"(?m)^", "> ", f"{each.title}\n{each.description}".strip()) for each in ancestors[:1]
        ]
        task = Task(
            id=issue.id,
            title=" ".join(issue.title.split()) or issue.id,
            body="\n\n".join(filter(None, texts)),
            criteria=_criteria(issue),
            depends_on=list(dict.fromkeys(needs)),
            done=issue.done,
            skipped=not issue.done and (issue.is_set_aside or is_grouping_epic),
            parent=ancestors[0].id if ancestors else None,
            file=file,
            line=place.line,
        )
        tasks.append(task)
    return with_implied(tasks, implied)


def mark_done(data: bytes, task: Task) -> bytes:
    """Closes the issue. Beads requires `closed_at`, and imports only a line with a newer `updated_at`."""
    issue = next((each for each, _ in _issues(data, None) if each.id == task.id), None)
    if issue is None or issue.done:
        return data
    time = json.dumps(_just_after(issue.updated_at or issue.created_at))
    for key, literal in (("status", '"closed"'), ("updated_at", time), ("closed_at", time)):
        place = next(place for each, place in _issues(data, None) if each.id == task.id)
        data = place.with_entry(data, key, literal)
    return data


def _issues(data: bytes, file: str | None) -> list[tuple[_Issue, Value]]:
    """Each issue with its place in the file. An export's other records are ignored."""
    places = [place for place in parse_lines(data, file) if _is_issue(place.value)]
    return [(place.read(_Issue), place) for place in places]


def _is_issue(value: object) -> bool:
    if not isinstance(value, dict):
        return True  # so that reading it raises an error with its line
    is_header = "_schema" in value and "id" not in value
    return value.get("_type", "issue") == "issue" and not is_header


def _letters(word: str) -> str:
    """A link's type without separators, so that `parent_child` matches `parent-child`."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKC", word).lower()))


def _ancestors(issue: _Issue, by_id: dict[str, _Issue]) -> list[_Issue]:
    """The issue's parents, then their parents, and so on."""
    ids = [issue.id]
    for id_ in ids:  # the list grows during the loop
        ids += [each for each in by_id[id_].linked("parent-child") if each in by_id and each not in ids]
    return [by_id[id_] for id_ in ids[1:]]


def _criteria(issue: _Issue) -> list[str]:
    text = issue.acceptance_criteria.strip()
    if not text:
        return outline(issue.description).criteria
    items = re.split(r"(?m)^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?", text)
    return [" ".join(item.split()) for item in items if item.strip()]


def _just_after(time: str) -> str:
    """One second after `time`. The clock is not used, since a resumed run must make the same commit."""
    try:
        return (datetime.fromisoformat(time) + timedelta(seconds=1)).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return datetime.fromtimestamp(0, UTC).isoformat()
