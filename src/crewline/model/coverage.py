"""Which lines a run of the tests left out."""

from crewline.model.base import Record


class Coverage(Record):
    missed: dict[str, list[int]] = {}
    """The lines that did not run, for each measured file, by its path from the repository's root."""
