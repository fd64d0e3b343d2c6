from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def log(
    run: LatestRun = None,
    task: Annotated[
        str | None, typer.Argument(metavar="[TASK]", help="Print only this task's events.")
    ] = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing until the run stops.")
    ] = False,
) -> None:
    """Print what happened in a run, in order.

    \b
    Example:
      crewline log 7f3k2 --follow
    """
    import time

    from crewline.cli.streams import has_reader
    from crewline.journal.state import RunView
    from crewline.model.events import Decided
    from crewline.reports.lines import event_line, task_of
    from crewline.runs.project import Project

    project = Project.at()
    whole = project.view(run)
    if task is not None:
        whole.task(task)
    view = RunView(project.journal, whole.id)
    while True:
        more = follow and project.is_live(view.id)
        for logged in view.refresh():
            event = logged.event
            about = view.items[event.item].task if isinstance(event, Decided) else task_of(event)
            if task in (None, about) and (text := event_line(logged)):
                print(text, flush=True)
        if not (more and has_reader()):
            return
        time.sleep(0.25)
