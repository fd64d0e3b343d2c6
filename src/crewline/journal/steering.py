"""The part of a run's state that comes from steering commands."""

from collections import defaultdict
from dataclasses import dataclass, field

from crewline.model.events import Claimed, Steered, WorkKept
from crewline.model.steering import Add, Pause, Retry, Seen, Tell, Update
from crewline.model.task import Task


@dataclass(frozen=True)
class Note:
    number: int
    task: str | None
    text: str


@dataclass
class Steering:
    number: int = 0
    """The number of the last command or claim. They share one sequence, which puts them in order."""
    commands: list[Steered] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    restarts: dict[str | None, list[Steered]] = field(default_factory=lambda: defaultdict(list))
    """The commands that each began a new attempt, by task. None is for the steps outside the tasks."""
    added: dict[str, list[Task]] = field(default_factory=lambda: defaultdict(list))
    """The tasks that people have added, by task list."""
    late: dict[str, str] = field(default_factory=dict)
    """For each added or restarted task, a task list. When the task lands, the steps after it run again."""
    claims: dict[str, str] = field(default_factory=dict)
    """The key of each task's landing, while that is under way."""
    open_updates: dict[int, Update] = field(default_factory=dict)
    """The updates that have not ended, by the command's number."""
    paused_by: int = 0
    """The number of the `pause` command that is in force, or 0."""
    pending_decisions: list[str] = field(default_factory=list)
    """Items after a task list that a person settled with text that the run has not acted on yet."""
    closing_words: list[Note] = field(default_factory=list)
    """All the text given for items after a task list, each with the number of the command before it."""
    loose_work: WorkKept | None = None
    """The work of a step outside the tasks, until it lands."""
    reopenings: int = 0
    reopened_at: float | None = None

    def fold_command(self, command: Steered) -> None:
        self.number = max(self.number, command.number)
        self.commands.append(command)
        match action := command.action:
            case Tell():
                self.notes.append(Note(command.number, action.task, action.text))
            case Add():
                self.added[action.step].append(action.new)
                self.late[action.new.id] = action.step
            case Retry(of_run=True):
                self.restarts[None].append(command)
            case Pause():
                self.paused_by = command.number
            case Update():
                self.open_updates[command.number] = action
            case _:
                pass

    def fold_claim(self, claim: Claimed) -> None:
        self.number = max(self.number, claim.number)
        self.claims |= dict.fromkeys(claim.task_ids, claim.key)

    @property
    def is_paused(self) -> bool:
        return bool(self.paused_by)

    @property
    def last_command(self) -> int:
        return self.commands[-1].number if self.commands else 0

    def attempt_of(self, task: str | None) -> int:
        """The task's latest attempt: the number of the command that began it, or 0 for the first."""
        return max((each.number for each in self.restarts.get(task, [])), default=0)

    def next_restart(self, task: str | None, attempt: int) -> Steered | None:
        return next((each for each in self.restarts.get(task, []) if each.number > attempt), None)

    def notes_for(self, task: str | None, after: int = 0) -> list[Note]:
        return [note for note in self.notes if note.number > after and note.task in (None, task)]

    def has_news_for(self, task: str, seen: Seen) -> bool:
        """Whether the task has a restart or a note beyond what it has `seen`."""
        return self.attempt_of(task) > seen.attempt or bool(self.notes_for(task, after=seen.note))
