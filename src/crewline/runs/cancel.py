"""`cancel`: ends a run permanently. What has landed stays on its branch."""

from crewline.model.errors import CrewlineError
from crewline.model.events import CancelRequested, DriveStopped
from crewline.model.states import RunState
from crewline.runs.cut_off import count_cut_off_calls
from crewline.runs.project import Project
from crewline.runs.sharing import wind_up
from crewline.runs.tracing import export_trace
from crewline.workspace.pool import Pool

_PATIENCE_S = 60


def cancel(project: Project, run: str) -> None:
    """Cancel the run, and wait until its processes are gone."""
    project.journal.append(run, CancelRequested())
    lock = project.journal.lock(run, _PATIENCE_S)
    if lock is None:
        raise CrewlineError(
            f"run {run} was told to stop, but is still running. Check on it with: crewline status {run}"
        )
    try:
        Pool(project.repo).recover()
        view = project.view(run)
        count_cut_off_calls(project, view)
        reopenings = view.steering.reopenings
        project.journal.append(run, DriveStopped(state=RunState.CANCELLED, reopenings=reopenings))
        wind_up(project, run)
        export_trace(project, run)
    finally:
        lock.release()
