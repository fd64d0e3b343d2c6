"""A change, ready for the macros in review_diff.html."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from crewline.journal.state import RunView
from crewline.model.errors import CrewlineError
from crewline.runs.project import Project
from crewline.runs.review.change import FIRST, ChangedFile, ReviewedChange
from crewline.runs.review.file_diff import FileDiff, Row, diff_of
from crewline.web.highlight import highlighted, visible

FIRST_SCREEN = 120
"""About how many changed lines come with a page. The other files load as they are reached."""
_LARGE = 1500
_MOST_ROWS = 20_000
_LINES_PER_HEADER = 20


@dataclass(frozen=True)
class ShownFile:
    file: ChangedFile
    diff: FileDiff | None = None
    """None until it is loaded."""
    rows: Sequence[tuple[Row, Markup]] = ()

    @property
    def name(self) -> str:
        return visible(self.file.change.path)

    @property
    def old_name(self) -> str | None:
        """The earlier name, if the file was renamed."""
        old = self.file.change.old
        return visible(old.path) if old and old.path != self.file.change.path else None

    @property
    def is_on_demand(self) -> bool:
        """Whether the file loads only on a click, and not when it is scrolled to."""
        return self.file.group != FIRST and (self.file.is_generated or self.file.size > _LARGE)


@dataclass(frozen=True)
class ShownDiff:
    change: ReviewedChange | None
    files: Sequence[ShownFile] = ()
    problem: str = ""
    """Why there is no change to show."""


def shown_diff(
    project: Project, view: RunView, name: str | None, first: Sequence[str] = (), lines: int = FIRST_SCREEN
) -> ShownDiff:
    """The diff of a task or a waiting item, or with None of the run.

    The files that `first` names come first. Files are loaded until about `lines` lines are reached.
    """
    try:
        change, files = ReviewedChange.of(project, view, name, first), []
        for file in change.files:
            shown = ShownFile(file)
            if lines > 0 and not (file.is_generated and shown.is_on_demand):
                if file.size <= lines or file.group == FIRST:
                    shown = loaded(change, file)
                    lines -= file.size + _LINES_PER_HEADER
                elif not shown.is_on_demand:
                    lines = 0
            files.append(shown)
    except CrewlineError as error:
        return ShownDiff(None, problem=str(error))
    return ShownDiff(change, files)


def loaded(change: ReviewedChange, file: ChangedFile) -> ShownFile:
    diff = diff_of(change, file)
    rows = diff.rows[:_MOST_ROWS]
    if cut := diff.rows[_MOST_ROWS:]:
        diff.notes.append(f"The last {len(cut):,} lines are left out. `crewline diff` prints them all.")
        diff.unplaced = [*diff.unplaced, *(each for row in cut for each in row.remarks)]
    path = file.change.path
    old = highlighted(path, diff.old[: max((row.old or 0 for row in rows if not row.new), default=0)])
    new = highlighted(path, diff.new[: max((row.new or 0 for row in rows), default=0)])
    return ShownFile(
        file, diff, [(row, new[row.new - 1] if row.new else old[(row.old or 0) - 1]) for row in rows]
    )
