"""The types that steps work with: the shared `Run`, the `Cursor` into the workflow, and one tree's `Work`."""

from crewline.engine.context.assignment import Assignment, Brief
from crewline.engine.context.attempt import Unfinished
from crewline.engine.context.cursor import Cursor
from crewline.engine.context.history import Frame
from crewline.engine.context.ledger import Commit, Ledger
from crewline.engine.context.queue import Entry
from crewline.engine.context.results import Result
from crewline.engine.context.run import Progress, Run
from crewline.engine.context.work import Proven, Reviewed, Rounds, Work

__all__ = ["Assignment", "Brief", "Commit", "Cursor", "Entry", "Frame", "Ledger", "Progress"]
__all__ += ["Proven", "Result", "Reviewed", "Rounds", "Run", "Unfinished", "Work"]
