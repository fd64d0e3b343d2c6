"""Notices a task that landed just before a kill, so that the journal does not know of it."""

from crewline.journal.state import RunView
from crewline.model.errors import BadInput
from crewline.model.text import headline, some
from crewline.runs.project import Project


def check_landings_recorded(project: Project, view: RunView) -> None:
    """Refuse to change a run whose branch has a task that its journal counts as open."""
    tip = project.repo.tip(view.started.branch)
    if not tip or tip in view.own_commits:
        return
    trailers = "--format=%(trailers:key=Crewline-Task,valueonly)"
    landed = project.repo.git.text("log", trailers, f"{view.base}..{tip}").splitlines()
    open_ = [id_ for id_ in view.tasks if id_ in view.open_tasks]
    if unrecorded := [id_ for id_ in open_ if id_ in view.steering.claims or headline(id_, 200) in landed]:
        what = f"{some(unrecorded)} landed just as the run was killed, and that is not recorded yet."
        raise BadInput(f"{what} First: crewline resume {view.id}")
