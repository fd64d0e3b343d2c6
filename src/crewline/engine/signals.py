"""The exceptions by which a step says that it can't continue."""


class Waiting(Exception):
    """A person is needed. The step is interpreted again, from its start, once they have decided."""

    def __init__(self, item: str | None = None) -> None:
        self.item = item


class Failed(Exception):
    """The task fails, or outside a task the run. The argument is the reason."""


class Withdrawn(Exception):
    """People no longer want the task. The argument is the reason."""


class GaveUp(Failed):
    """A step failed, but its failure policy may still save the run."""


class Superseded(Exception):
    """A person has skipped, taken or restarted the task, so this attempt must start nothing more."""


class MissedNote(Exception):
    """The author has not seen a person's note yet, so the work is not ready to be checked."""


class Returned(Exception):
    """A person rejected the work. The argument is their reason, which goes back to its author."""
