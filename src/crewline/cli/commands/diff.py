from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def diff(
    run: LatestRun = None,
    task: Annotated[
        str | None,
        typer.Argument(metavar="[TASK]", help="This task's work, landed or not; or a waiting item's."),
    ] = None,
    stat: Annotated[bool, typer.Option("--stat", help="Only the files and their sizes.")] = False,
) -> None:
    """Show what a run has landed, or one task's work."""
    import sys

    from crewline.cli import output
    from crewline.runs.changes import change_of
    from crewline.runs.project import Project

    project = Project.at()
    text = project.repo.diff(*change_of(project, project.view(run), task), "--stat" if stat else "-p")
    if not text:
        print("There is no change.", file=sys.stderr)
    elif sys.stdout.isatty() and not stat:
        output.print_diff(output.console(), text)
    else:
        sys.stdout.write(text)
