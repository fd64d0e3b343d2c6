"""A task, and the rules that a list of tasks must keep."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

from crewline.model.base import Command, Record, Texts, digest
from crewline.model.errors import BadInput, suggestion
from crewline.model.settings import Tier

OWN_FORMAT = "crewline"


class Mode(StrEnum):
    AFK = "afk"
    HITL = "hitl"


class TaskSpec(Record):
    """A task as a plan or a workflow states it."""

    id: str
    title: str = ""
    body: str = ""
    criteria: Texts = []
    covers: list[int] = []
    serves: list[str] = []
    """The words of the criteria that it covers. Code fills this in."""
    depends_on: Texts = []
    mode: Mode = Mode.AFK
    tier: Tier | None = None
    verify: Command | None = None
    edits_tests: Texts = []
    tdd: bool | None = None
    issue: int | None = None
    """Its number on the forge. It counts only if this run read or made that issue."""

    @property
    def all_criteria(self) -> list[str]:
        """The list whose numbers a developer uses: its own criteria, then the spec's that it serves."""
        return [*self.criteria, *(each for each in self.serves if each not in self.criteria)]


class Spec(Record):
    """A document that lay beside a task list when the run started."""

    path: str
    text: str
    is_cut: bool = False


class Task(TaskSpec):
    done: bool = False
    skipped: bool = False
    """Its list sets it aside, so a run leaves it out."""
    format: str = OWN_FORMAT
    done_status: str | None = None
    """The word for done, where the list has its own."""
    parent: str | None = None
    """The task that it is a step of, where a step has a file to itself."""
    file: str | None = None
    """Where it was read from, as the person would name it."""
    line: int | None = None
    """The line of that file to point at when its id or dependencies are wrong."""
    tracked: str | None = None
    """Its file's path in the repository, if git tracks it. The done mark goes there."""

    @property
    def fingerprint(self) -> str:
        return digest(self.id, self.title, self.body)

    @property
    def content(self) -> str:
        """A digest of what it asks for."""
        return digest(self.title, self.body, str(self.verify), *self.criteria)

    @property
    def needs_person(self) -> bool:
        return self.mode is Mode.HITL or self.tier is Tier.CRITICAL


def check_graph(tasks: Sequence[Task], landed: Collection[str] = ()) -> None:
    """Refuse a repeated id, an unknown dependency or a cycle. A task may depend on one that has landed."""
    by_id: dict[str, Task] = {}
    for task in tasks:
        if (first := by_id.setdefault(task.id, task)) is not task:
            where = f" by {first.file}" if first.file else ""
            raise BadInput(f'repeated id: "{task.id}" is already used{where}.', task.file, task.line)
    known = {*by_id, *landed}
    for task in tasks:
        for needed in task.depends_on:
            if needed not in known:
                message = f'"{task.id}" depends on the unknown id "{needed}".{suggestion(needed, known)}'
                raise BadInput(message, task.file, task.line)
    try:
        TopologicalSorter({task.id: task.depends_on for task in tasks}).prepare()
    except CycleError as error:
        ring = error.args[1][::-1]
        message = f"dependency cycle: {' -> '.join(ring)}. Remove one of these dependencies."
        raise BadInput(message, by_id[ring[0]].file, by_id[ring[0]].line) from None


def chain_lengths(needs: dict[int, list[int]]) -> dict[int, int]:
    """How many tasks, one after another, have to wait for each."""
    lengths = dict.fromkeys(needs, 0)
    for number in reversed(list(TopologicalSorter(needs).static_order())):
        for needed in needs[number]:
            lengths[needed] = max(lengths[needed], lengths[number] + 1)
    return lengths
