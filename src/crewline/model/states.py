"""The states of runs and tasks."""

from enum import StrEnum


class RunState(StrEnum):
    RUNNING = "running"
    """A process is driving the run."""
    WAITING = "waiting"
    """All that is left waits for a person."""
    INTERRUPTED = "interrupted"
    """It was paused or killed. `crewline resume` continues it."""
    DONE = "done"
    """It finished its workflow."""
    FAILED = "failed"
    """A task or a step failed. `crewline retry` reopens the run."""
    CANCELLED = "cancelled"
    """A person ended it permanently."""

    @property
    def ended(self) -> bool:
        return self in (RunState.DONE, RunState.FAILED, RunState.CANCELLED)


class TaskState(StrEnum):
    PENDING = "pending"
    """It waits for its turn, for a task that it depends on, or for the run to resume."""
    RUNNING = "running"
    """It is being built, checked or merged."""
    WAITING = "waiting"
    """It waits for a person."""
    DONE = "done"
    """It has landed, or was done before the run."""
    FAILED = "failed"
    """It was rejected, or one of its steps failed."""
    SKIPPED = "skipped"
    """A person skipped it, or a task that it depends on did not land."""
    CANCELLED = "cancelled"
    """The run ended first, or the task's issue was closed."""


class Evidence(StrEnum):
    """How well tests show a task's change."""

    PROVEN = "proven"
    """Tests fail without the change and pass with it. They also catch a mutant, where one is tried."""
    CHECKED = "checked"
    """The gates pass, but no test shows that the change was needed."""
    NONE = "none"
    """No gate checked the change."""
