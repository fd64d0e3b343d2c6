import sys
from typing import Annotated

import typer

from crewline.cli.options import Detach, Json, LatestRun


def resume(
    run: LatestRun = None,
    as_json: Json = False,
    detach: Detach = False,
    budget: Annotated[
        float | None,
        typer.Option(metavar="USD", min=0, help="Set a new budget in dollars, for the whole run."),
    ] = None,
    budget_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Set a new budget in tokens, for the whole run.")
    ] = None,
    current_crew: Annotated[
        bool,
        typer.Option(
            "--current-crew",
            help="Use the current .ai/ for the rest of the run, and list what changed. Pause an active run "
            "first.",
        ),
    ] = False,
) -> None:
    """Continue a run that was interrupted or is waiting.

    No finished call is repeated. A call that was cut short continues from its edits, and uses no round. For a
    run that has ended, this only prints its status.

    A run keeps its own copy of the crew, and warns you if .ai/ has changed since. With --current-crew,
    changed gates first run on the base. A changed workflow is used only if the steps that have begun differ
    in nothing but their prompts; to redo such steps, use `crewline replay`.

    \b
    Examples:
      crewline resume
      crewline resume 7f3k2 --budget 30
    """
    from crewline.cli.driving import drive_and_report
    from crewline.model.states import RunState
    from crewline.runs.crews import take_current_crew
    from crewline.runs.drive import set_budget
    from crewline.runs.project import Project
    from crewline.runs.task_edits import edited_since_its_end

    project = Project.at()
    view = project.view(run)
    if current_crew and view.state is not RunState.CANCELLED:
        if is_pausing := view.live and view.steering.is_paused:
            print(f"Run {view.id} is pausing. Waiting for its calls to finish…", file=sys.stderr)
        lines = take_current_crew(project, view, patient=is_pausing)
        print(*lines, sep="\n", file=sys.stderr if as_json else sys.stdout)
    has_budget = budget is not None or budget_tokens is not None
    if has_budget and not view.state.ended:
        set_budget(project, view, budget, budget_tokens)
    if view.state.ended:  # otherwise the driver gives these warnings
        for notice in edited_since_its_end(project, view):
            print(f"warning: {notice}", file=sys.stderr)
    is_patient = has_budget or view.steering.is_paused  # the old driver is about to release the run
    drive_and_report(project, view, as_json=as_json, detached=detach, patient=is_patient)
