"""Tells what a run did itself from what it copied as a replay."""

from itertools import dropwhile

from crewline.journal.journal import Logged
from crewline.model.events import DriveStarted


def own_events(logged: list[Logged]) -> list[Logged]:
    """Copies are written when the run is made, and so before its first drive."""
    return list(dropwhile(lambda each: not isinstance(each.event, DriveStarted), logged))
