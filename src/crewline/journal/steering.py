"""The part of a run's state that people's commands make."""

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
    """That of the last command or claim. They share one sequence, so each knows of all before it."""
    commands: list[Steered] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    restarts: dict[str | None, list[Steered]] = field(default_factory=lambda: defaultdict(list))
    """The commands that each began a new attempt, by task. None is for the steps outside the tasks."""
    added: dict[str, list[Task]] = field(default_factory=lambda: defaultdict(list))
    """By list."""
    late: dict[str, str] = field(default_factory=dict)
    """For each task that was added or restarted, the list after which the steps run again once it lands."""
    claims: dict[str, str] = field(default_factory=dict)
    """The key of each task's landing, while that is under way."""
    open_updates: dict[int, Update] = field(default_factory=dict)
    """Those that have not ended, by number."""
    paused_by: int = 0
    """The number of the command, while a pause holds."""
    unheeded: list[str] = field(default_factory=list)
    """Items after a task list that a person has settled with words, on which the run has yet to act."""
    closing_words: list[Note] = field(default_factory=list)
    """All such words, each with the number of the last command before it."""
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
        """An attempt has the number of the command that began it. The first has 0."""
        return max((each.number for each in self.restarts.get(task, [])), default=0)

    def next_restart(self, task: str | None, attempt: int) -> Steered | None:
        return next((each for each in self.restarts.get(task, []) if each.number > attempt), None)

    def notes_for(self, task: str | None, after: int = 0) -> list[Note]:
        return [note for note in self.notes if note.number > after and note.task in (None, task)]

    def has_news_for(self, task: str, seen: Seen) -> bool:
        return self.attempt_of(task) > seen.attempt or bool(self.notes_for(task, after=seen.note))
