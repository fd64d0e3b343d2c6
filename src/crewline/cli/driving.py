"""What `run`, `resume` and `demo` share: drive, report, and exit with the run's code."""

import typer

from crewline.cli import output
from crewline.cli.progress import showing
from crewline.cli.summary import print_summary
from crewline.model.states import RunState
from crewline.reports.document import run_document
from crewline.reports.view import RunView
from crewline.runs.detach import detach
from crewline.runs.drive import drive
from crewline.runs.project import Project

_EXIT_CODES = {RunState.DONE: 0, RunState.WAITING: 3, RunState.INTERRUPTED: 130}


def drive_and_report(
    project: Project, view: RunView, *, as_json: bool = False, detached: bool = False, patient: bool = False
) -> None:
    """Events that `view` has not seen yet are shown. `patient` waits for another driver to let go."""
    out = output.console(stderr=as_json)
    if detached:
        detach(project, view.id)
    else:
        with showing(out, view):
            drive(project, view.id, wait_s=-1 if patient else 2)
        out.print()
    view = project.view(view.id)
    print_summary(out, view)
    if as_json:
        output.print_json(run_document(view))
    raise typer.Exit(0 if detached and not view.state.ended else _EXIT_CODES.get(view.state, 1))
