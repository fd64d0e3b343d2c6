"""What steps work with: the `Run` that they share, the `Cursor` where they are, and one tree's `Work`."""

from crewline.engine.context.assignment import Assignment, Brief
from crewline.engine.context.attempt import Unfinished
from crewline.engine.context.cursor import Cursor, Frame
from crewline.engine.context.ledger import Commit, Ledger
from crewline.engine.context.queue import Entry
from crewline.engine.context.results import Result
from crewline.engine.context.run import Progress, Run
from crewline.engine.context.work import Files, Proven, Reviewed, Rounds, Work

__all__ = ["Assignment", "Brief", "Commit", "Cursor", "Entry", "Files", "Frame", "Ledger", "Progress"]
__all__ += ["Proven", "Result", "Reviewed", "Rounds", "Run", "Unfinished", "Work"]
