"""What `run`, `resume` and `demo` share: drive, report, and exit with the run's code."""

import typer

from crewline.cli import output
from crewline.cli.progress import showing_progress
from crewline.cli.summary import print_summary
from crewline.jobs.terminal import has_terminal
from crewline.journal.state import RunView
from crewline.model.states import RunState
from crewline.reports.document import run_document
from crewline.runs.detach import detach
from crewline.runs.drive import drive
from crewline.runs.outset import is_watched
from crewline.runs.project import Project

_EXIT_CODES = {RunState.DONE: 0, RunState.WAITING: 3, RunState.INTERRUPTED: 130}


def drive_and_report(
    project: Project, view: RunView, *, as_json: bool = False, detached: bool = False, patient: bool = False
) -> None:
    """Drive the run, print its summary, and exit with its code.

    Events that `view` has not read yet are shown as progress. With `patient`, wait for another driver to
    release the run.
    """
    out = output.console(stderr=as_json)
    asker, stopped = None, False
    if has_terminal() and not as_json:
        from crewline.cli.asking import Asker

        asker = Asker(out, project)
    if detached:
        detach(project, view.id)
    else:
        table, is_resume = not is_watched(project, view.id), view.was_driven
        try:
            while True:
                with showing_progress(out, view, table=table, asks=asker is not None):
                    drive(project, view.id, wait_s=-1 if patient else 2, compares_crew=is_resume)
                project.renewed(view)
                if not (asker and view.state is RunState.WAITING and asker.ask(view)):
                    break
        except (KeyboardInterrupt, EOFError) as error:
            stopped = isinstance(error, KeyboardInterrupt)
            out.print()
        out.print()
    project.renewed(view)
    print_summary(out, project, view, asker.seen if asker else ())
    if as_json:
        output.print_json(run_document(view))
    if stopped and not view.state.ended:
        raise typer.Exit(_EXIT_CODES[RunState.INTERRUPTED])
    raise typer.Exit(0 if detached and not view.state.ended else _EXIT_CODES.get(view.state, 1))
