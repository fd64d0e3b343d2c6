import sys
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
    budget_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="A new budget of tokens for the whole run.")
    ] = None,
    current_crew: Annotated[
        bool, typer.Option("--current-crew", help="Take today's .ai/ for all that has not happened yet.")
    ] = False,
) -> None:
    """Drive an interrupted or waiting run on."""
    from crewline.cli.driving import drive_and_report
    from crewline.model.states import RunState
    from crewline.runs.crews import take_current_crew
    from crewline.runs.drive import set_budget
    from crewline.runs.project import Project
    from crewline.runs.task_edits import edited_since_its_end

    project = Project.at()
    view = project.view(run)
    if current_crew and view.state is not RunState.CANCELLED:
        print(*take_current_crew(project, view), sep="\n", file=sys.stderr if as_json else sys.stdout)
    has_budget = budget is not None or budget_tokens is not None
    if has_budget and not view.state.ended:
        set_budget(project, view, budget, budget_tokens)
    if view.state.ended:  # no driver will look
        for notice in edited_since_its_end(project, view):
            print(f"warning: {notice}", file=sys.stderr)
    is_patient = has_budget or view.steering.is_paused  # a driver that pauses is about to let go
    drive_and_report(project, view, as_json=as_json, detached=detach, patient=is_patient)
