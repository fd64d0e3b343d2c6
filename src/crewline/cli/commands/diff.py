from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def diff(
    run: LatestRun = None,
    task: Annotated[
        str | None,
        typer.Argument(metavar="[TASK]", help="A task's id, or a waiting item's id."),
    ] = None,
    stat: Annotated[
        bool, typer.Option("--stat", help="List only the changed files, with counts of lines.")
    ] = False,
) -> None:
    """Show the changes of a run, or of one task.

    For a run, this is all that has landed. For a task, it includes work that has not landed: the edits of a
    running agent, and those in a folder from `crewline take`. With workers, it shows the last finished call.

    \b
    Examples:
      crewline diff
      crewline diff 7f3k2 export-csv --stat
    """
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
