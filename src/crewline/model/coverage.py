"""Which lines a run of the tests left out."""

from crewline.model.base import Record


class Coverage(Record):
    missed: dict[str, list[int]] = {}
    """For every file that was measured, by its path from the repository's root."""
