from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Json


def replay(
    run: Annotated[str, typer.Argument(metavar="RUN", help="The run to fork.")],
    step: Annotated[str, typer.Option("--from", metavar="STEP", help="The first step to run again.")],
    crew: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use the crew in this folder's .ai/.")
    ] = None,
    current_crew: Annotated[
        bool, typer.Option("--current-crew", help="Use this project's crew as it is now.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Fork a run at a step, keeping the earlier results."""
    from crewline.cli.driving import drive_and_report
    from crewline.model.errors import BadInput
    from crewline.runs.project import Project
    from crewline.runs.replay import fork

    if crew and current_crew:
        raise BadInput("give --crew or --current-crew, not both.")
    project = Project.at()
    new = fork(project, project.view(run), step, project.repo.root if current_crew else crew)
    drive_and_report(project, project.view(new), as_json=as_json)
