"""The table of task list formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from crewline.model.task import OWN_FORMAT, Task
from crewline.tasklists import backlog, beads, checklist, markdown, plan, ralph, story, taskmaster


@dataclass(frozen=True)
class Format:
    title: str
    """Its name in messages."""
    suffixes: tuple[str, ...]
    claims: Callable[[str, str], bool]
    """Whether a file with this text and name is in this format."""
    read: Callable[[bytes, str], list[Task]]
    mark_done: Callable[[bytes, Task], bytes]
    is_shared: bool = True
    """One file contains many tasks."""
    is_ordered: bool = False
    """A task depends on the tasks above it."""
    specs: tuple[str, ...] = ()
    """Globs of the documents that go with the list, relative to its folder, the most useful first."""
    warnings: Callable[[bytes, str], list[str]] = lambda *_: []
    """Warnings about what the list asks for and a run can't do."""


_BESIDE = (
    *("spec.md", "requirements.md", "proposal.md", "prd.md", "PRD.md"),
    *("plan.md", "design.md", "data-model.md"),
)

FORMATS = {
    "backlog": Format(
        "Backlog.md tasks",
        markdown.SUFFIXES,
        backlog.claims,
        backlog.read,
        backlog.mark_done,
        is_shared=False,
    ),
    story.NAME: Format(
        "BMAD stories", markdown.SUFFIXES, story.claims, story.read, story.mark_done, is_shared=False
    ),
    "plan": Format(
        "a plan with a heading per task",
        markdown.SUFFIXES,
        plan.claims,
        plan.read,
        plan.mark_done,
        is_ordered=True,
        specs=_BESIDE,
    ),
    "checklist": Format(
        "a Markdown checklist",
        markdown.SUFFIXES,
        checklist.claims,
        checklist.read,
        checklist.mark_done,
        is_ordered=True,
        specs=(*_BESIDE, "../../changes/{folder}/specs/*/spec.md"),
    ),
    OWN_FORMAT: Format(
        "task files",
        markdown.SUFFIXES,
        lambda *_: True,
        markdown.read,
        lambda data, _: markdown.mark_done(data),
        is_shared=False,
    ),
    "ralph": Format(
        "Ralph's stories",
        (".json",),
        ralph.claims,
        ralph.read,
        ralph.mark_done,
        is_ordered=True,
        specs=_BESIDE,
    ),
    "taskmaster": Format(
        "Task Master's tasks",
        (".json",),
        taskmaster.claims,
        taskmaster.read,
        taskmaster.mark_done,
        specs=("../docs/prd.*", "../docs/PRD.*", "prd.txt", *_BESIDE),
        warnings=taskmaster.warnings,
    ),
    "beads": Format("Beads' issues", (".jsonl",), beads.claims, beads.read, beads.mark_done),
}
"""The first format that claims a file reads it. The keys are in stored runs, so they must not change."""


def format_of(text: str, file: str, may_share: bool = True) -> str | None:
    """The name of a file's format. Without `may_share`, only formats with one task per file count."""
    suffix = PurePath(file).suffix.lower()
    for name, each in FORMATS.items():
        if suffix in each.suffixes and (may_share or not each.is_shared) and each.claims(text, file):
            return name
    return None


def mark_done(data: bytes, task: Task) -> bytes:
    """The task's file with the task marked done, and no other byte changed."""
    return FORMATS[task.format].mark_done(data, task)
