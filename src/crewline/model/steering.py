"""What a person can do to a run that has started. These are stored, so add fields only with defaults."""

from typing import Literal

from crewline.model.base import Record
from crewline.model.settings import Tier
from crewline.model.task import Task


class Tell(Record):
    kind: Literal["tell"] = "tell"
    task: str | None
    """None for all work that has not landed."""
    text: str
    now: bool = False
    """End the calls that are under way."""


class Skip(Record):
    kind: Literal["skip"] = "skip"
    task: str
    keep_dependents: bool = False


class Retry(Record):
    kind: Literal["retry"] = "retry"
    task_ids: list[str]
    of_run: bool = False
    """A step outside the tasks that failed is tried again too."""
    fresh: bool = False
    """The tasks start over, without their kept work."""
    tier: Tier | None = None


class Add(Record):
    kind: Literal["add"] = "add"
    new: Task
    step: str
    """The step whose task list the task joins."""


class Take(Record):
    kind: Literal["take"] = "take"
    task: str


class Give(Record):
    """The task's work is now the diff from `base` to `commit`."""

    kind: Literal["give"] = "give"
    task: str
    base: str
    commit: str
    summary: str = ""
    was_on_branch: bool = False
    """It was taken off the end of the run's branch."""


class Pause(Record):
    kind: Literal["pause"] = "pause"
    now: bool = False


class Update(Record):
    kind: Literal["update"] = "update"
    commit: str
    """What the branch is to be brought up to."""
    name: str
    """That commit, as the person named it."""


Action = Tell | Skip | Retry | Add | Take | Give | Pause | Update


class Seen(Record):
    """The numbers of the last steering commands that a task's work reflects."""

    attempt: int = 0
    note: int = 0


def tasks_of(action: Action) -> list[str]:
    """The tasks that the command names."""
    match action:
        case Retry():
            return action.task_ids
        case Add():
            return [action.new.id]
        case Tell() | Skip() | Take() | Give():
            return [] if action.task is None else [action.task]
        case Pause() | Update():
            return []


def ends_call(action: Action, task: str | None) -> bool:
    """Whether the command ends an agent call that is under way for this task."""
    match action:
        case Tell():
            return action.now and action.task in (None, task)
        case Skip() | Take() | Give():
            return action.task == task
        case Pause():
            return action.now
        case Retry() | Add() | Update():
            return False
