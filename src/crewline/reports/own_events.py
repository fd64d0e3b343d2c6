"""Separates the events that a run made itself from those that it copied as a replay."""

from itertools import dropwhile

from crewline.journal.journal import Logged
from crewline.model.events import DriveStarted


def own_events(logged: list[Logged]) -> list[Logged]:
    """The events from the first drive on. A replay's copies are written before that, when it is created."""
    return list(dropwhile(lambda each: not isinstance(each.event, DriveStarted), logged))
