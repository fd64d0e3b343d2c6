"""A task, and the checks on a list of tasks."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from graphlib import CycleError, TopologicalSorter

from crewline.model.base import Command, Record, Texts, digest
from crewline.model.errors import BadInput, suggestion
from crewline.model.settings import Tier

OWN_FORMAT = "crewline"


class Mode(StrEnum):
    """Whether a task needs a person's approval."""

    AFK = "afk"
    """"Away from keyboard": the task starts and lands without you."""
    HITL = "hitl"
    """"Human in the loop": you approve its start and its landing, even with `--yes`."""


class TaskSpec(Record):
    """A task as a plan or a workflow states it."""

    id: str
    """The task's id, which is text exactly as typed: `010` is not `10`. In a task file, it defaults to the
    file's name without `.md`.
    """
    title: str = ""
    """One line that says what the task does. In a task file, it defaults to the first heading."""
    body: str = ""
    """The description that the developer gets, in Markdown."""
    criteria: Texts = []
    """The task's acceptance criteria."""
    covers: list[int] = []
    """The numbers of the spec's criteria that the task meets, counting from 1."""
    serves: list[str] = []
    """The text of the criteria in `covers`. crewline fills this in."""
    depends_on: Texts = []
    """The ids of the tasks that must land first."""
    mode: Mode = Mode.AFK
    """With `hitl` (human in the loop), you approve the task before it starts and before it lands."""
    tier: Tier | None = None
    """How strong an agent the task gets."""
    verify: Command | None = None
    """One more gate, for this task only."""
    edits_tests: Texts = []
    """Globs of the existing tests that the task may change. `FILE::TEST` names a single test."""
    tdd: bool | None = None
    """Have another role first turn the criteria into failing tests, which the developer may not change. By
    default, the setting `tdd`.
    """
    issue: int | None = None
    """The number of the task's issue on the forge. It counts only if this run read or made that issue."""

    @property
    def all_criteria(self) -> list[str]:
        """The criteria as a developer numbers them: the task's own, then those of the spec that it covers."""
        return [*self.criteria, *(each for each in self.serves if each not in self.criteria)]


class Spec(Record):
    """A document that was beside a task list when the run started."""

    path: str
    text: str
    is_cut: bool = False


class Task(TaskSpec):
    """A piece of work that becomes one commit. A task is one Markdown file, and a task list is a folder of
    them.

    ```markdown
    ---
    depends_on: [parse-dates]
    tier: senior
    ---
    # Filter orders by date

    Add `--since` to `shop orders`.

    ## Acceptance criteria
    - [ ] An order made on that very day is included
    ```

    The agent gets the whole body. The list under "Acceptance criteria" becomes the task's criteria, and a
    nested item is part of the item above it. Front matter is optional. Unknown keys are ignored, but a likely
    misspelling such as `depend_on` is an error.

    A folder's `.md` and `.markdown` files are read in natural order, `2` before `10`. `README.md`, hidden
    files and subfolders are skipped. A file is UTF-8, of up to 1 MB. An empty file, a repeated id, an unknown
    dependency or a cycle stops the command before any agent starts.

    The heading "Acceptance criteria" is also recognised in a dozen other languages.
    """

    done: bool = False
    """`todo`, the default, or `done`. A task that is done is not run.

    `complete`, `completed` and `finished` also mean done. `open`, `new`, `ready`, `pending`, `planned`,
    `backlog`, `doing` and `in progress` mean to do. Any other status is an error. A file with no front matter
    may instead have a line such as `Status: todo` below its title.

    If git tracks the file, the task's commit marks it as done, and changes nothing else in it. An untracked
    task is recorded in its commit's message or in the journal, so it still runs only once.
    """
    skipped: bool = False
    """Its list marks it as cancelled or deferred, so a run leaves it out."""
    format: str = OWN_FORMAT
    done_status: str | None = None
    """The word for done, where the list has its own."""
    parent: str | None = None
    """The task that this one is a step of, in a format that gives each step a file."""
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
        """A digest of what the task asks for."""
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
    """For each task, the length of the longest chain of tasks that wait for it."""
    lengths = dict.fromkeys(needs, 0)
    for number in reversed(list(TopologicalSorter(needs).static_order())):
        for needed in needs[number]:
            lengths[needed] = max(lengths[needed], lengths[number] + 1)
    return lengths
