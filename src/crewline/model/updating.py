"""An update's starting point: the run's branch, merged with the new base by git alone."""

from crewline.model.base import Record


class Conflict(Record):
    path: str
    has_markers: bool
    """False where git could not merge lines at all, as in a binary file or one that a side deleted."""
    in_onto: bool
    in_head: bool


class Merged(Record):
    name: str
    """The new base, as the person named it."""
    onto: str
    """The commit of the new base."""
    head: str
    """The head of the run's branch before the update."""
    fork: str
    """The common ancestor. Each side's change is the diff from this commit."""
    commit: str
    """The merge of `head` and `onto`, with any conflict markers."""
    conflicts: list[Conflict] = []
    is_pushed: bool = False
    """Others may have the branch's commits, so those must stay as they are."""

    @property
    def conflicting_paths(self) -> list[str]:
        return [each.path for each in self.conflicts]
