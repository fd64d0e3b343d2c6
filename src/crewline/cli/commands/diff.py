from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def diff(
    run: LatestRun = None,
    task: Annotated[
        str | None,
        typer.Argument(metavar="[TASK]", help="This task's work so far, landed or not; or a waiting item's."),
    ] = None,
    stat: Annotated[bool, typer.Option("--stat", help="Only the files and their sizes.")] = False,
) -> None:
    """Show what a run has landed, or one task's work."""
    import sys

    from crewline.cli import output
    from crewline.runs.changes import change_of
    from crewline.runs.project import Project

    project = Project.at()
    view = project.view(run)
    change = change_of(project, view, task)
    if task is not None and task in view.tasks and not view.tasks[task].has_landed:
        from crewline.runs.edits import edits_so_far

        edits = edits_so_far(project, view, task)
        change = edits.change or change
        if edits.note:
            print(edits.note, file=sys.stderr)
    text = project.repo.diff(*change, "--stat" if stat else "-p")
    if not text:
        print("There is no change.", file=sys.stderr)
    elif sys.stdout.isatty() and not stat:
        output.print_diff(output.console(), text)
    else:
        sys.stdout.write(text)
