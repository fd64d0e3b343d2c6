from typing import Annotated

import typer

from crewline.cli.options import Json, LatestRun


def show(
    run: LatestRun = None,
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]", help="A task's id, an item's id, a step's id, or a key from the list of steps."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """List a run's steps, or show one step or item in full.

    For a step, this prints each job's exact input, prompt and output, and the versions used: crewline, the
    backend, the model, the role's prompt and the commit. The JSON has `jobs` and `records`.

    \b
    Examples:
      crewline show 7f3k2
      crewline show 7f3k2 export-csv
    """
    from crewline.cli.details import print_details
    from crewline.runs.project import Project

    project = Project.at()
    print_details(project, project.view(run), name, as_json)
