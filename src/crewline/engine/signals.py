"""How a step says that it can't go on."""


class Waiting(Exception):
    """A person is needed. The step is interpreted again, from its start, once they have decided."""

    def __init__(self, item: str | None = None) -> None:
        self.item = item


class Failed(Exception):
    """The task ends here, or outside a task the run. The argument is the reason."""


class Withdrawn(Exception):
    """People no longer want the task. The argument is the reason."""


class GaveUp(Failed):
    """A step failed, and its failure policy may yet save the run."""


class Superseded(Exception):
    """A person has skipped, taken or restarted the task, so this attempt begins nothing more."""


class Unheard(Exception):
    """A person's note has not reached the author yet, so its work is not ready to be checked."""


class Returned(Exception):
    """A person rejected the work. The argument is their reason, which goes back to its author."""
