"""What the board lists across runs: waiting items, runs to resume, the latest runs and the workflows."""

from crewline.crew.layers import Folder, folders, layered
from crewline.journal.state import RunView
from crewline.model.decisions import Item
from crewline.runs.project import Project


def waiting(project: Project) -> list[tuple[RunView, Item]]:
    """Every waiting item, newest first. It opens only the runs that have an undecided item."""
    asked = project.journal.undecided() if project.has_journal else []
    views = {run: project.view(run) for run in {run for run, _ in asked}}
    found = [(views[run], views[run].items[id_]) for run, id_ in asked]
    return [(view, item) for view, item in found if item in view.waiting]


def resumable(project: Project) -> list[RunView]:
    """The runs that no process is driving, and that need no decision to continue."""
    runs = project.journal.unended() if project.has_journal else []
    views = [project.view(run) for run in runs if not project.journal.is_live(run)]
    return [view for view in views if not (view.live or view.state.ended or view.waiting)]


def latest(project: Project, skip: int, most: int) -> list[RunView]:
    return [project.view(run) for run in project.journal.runs(skip, most)] if project.has_journal else []


def workflows(project: Project) -> list[str]:
    return sorted(layered(folders(project.repo.root, project.package), Folder.workflows))
