from typing import Annotated

import typer

from crewline.cli.options import Detach, Json, LatestRun


def resume(
    run: LatestRun = None,
    as_json: Json = False,
    detach: Detach = False,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="A new budget for the whole run.")
    ] = None,
) -> None:
    """Drive an interrupted or waiting run on."""
    from crewline.cli.driving import drive_and_report
    from crewline.runs.drive import set_budget
    from crewline.runs.project import Project

    project = Project.at()
    view = project.view(run)
    if budget is not None and not view.state.ended:
        set_budget(project, view, budget)
    drive_and_report(project, view, as_json=as_json, detached=detach, patient=budget is not None)
