from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Json


def replay(
    run: Annotated[str, typer.Argument(metavar="RUN", help="The earlier run's id or branch.")],
    step: Annotated[
        str,
        typer.Option(
            "--from",
            metavar="STEP",
            help="The first step to run again: a top-level step that the run reached.",
        ),
    ],
    crew: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Use the crew in this folder's .ai/.")
    ] = None,
    current_crew: Annotated[
        bool, typer.Option("--current-crew", help="Use this project's current .ai/.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Start a new run from one step of an earlier run.

    The results and decisions before STEP are reused at no cost. Earlier effects are neither repeated nor
    undone; effects from STEP onward happen again. The earlier run does not change.

    The new run keeps the earlier run's input, task list and hidden tests, and by default its crew. Another
    crew must have the same steps before STEP.

    \b
    Example:
      crewline replay 7f3k2 --from plan --current-crew
    """
    from crewline.cli.driving import drive_and_report
    from crewline.model.errors import BadInput
    from crewline.runs.project import Project
    from crewline.runs.replay import fork

    if crew and current_crew:
        raise BadInput("give --crew or --current-crew, not both.")
    project = Project.at()
    new = fork(project, project.view(run), step, project.repo.root if current_crew else crew)
    drive_and_report(project, project.view(new), as_json=as_json)
