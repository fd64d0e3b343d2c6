"""A run's warnings, each for as long as it applies."""

from crewline.model import events
from crewline.model.states import RunState
from crewline.model.steering import Add, Tell


class Warnings:
    def __init__(self) -> None:
        self.degraded: list[str] = []
        self._warnings: list[events.Warned] = []
        self._notices: list[str] = []
        self._dropped_updates: list[str] = []
        """Why each update was dropped, since the last update that moved the branch."""
        self.waivers = 0
        """How many warnings report a waiver. Those come first in the list."""
        self._has_landed = False

    def _fold_warnings(self, event: events.Event) -> None:
        match event:
            case events.Degraded():
                self.degraded.append(event.text)
            case events.Warned():
                self._warnings.insert(self.waivers if event.waiver else len(self._warnings), event)
                self.waivers += event.waiver
            case events.CrewChanged():
                self._warnings = [each for each in self._warnings if each.crew is None]
                self._drop_notices("--current-crew")
            case events.Steered(action=Add() | Tell() as action):
                self._drop_notices(f"crewline {action.kind} ")
            case events.DriveStarted():
                self._notices = event.notices
            case events.UpdateDropped():
                self._dropped_updates.append(event.reason)
            case events.Updated():
                self._dropped_updates = []
                self._drop_warnings_until_landing()
            case events.Committed() | events.TaskEnded() if event.commit:
                if isinstance(event, events.TaskEnded):
                    self._has_landed = True
                    self._warnings += [events.Warned(text=f"{event.task}: {each}") for each in event.doubts]
                self._drop_warnings_until_landing()
            case events.DriveStopped(state=RunState.DONE) if self._has_landed:
                self._drop_warnings_until_landing()  # the head has passed the gates

    def _drop_notices(self, advice: str) -> None:
        """Drop the notices whose advice a person has just followed.

        The next driver repeats any that apply.
        """
        self._notices = [each for each in self._notices if advice not in each]

    def _drop_warnings_until_landing(self) -> None:
        self._warnings = [each for each in self._warnings if not each.ends_with_a_landing]
