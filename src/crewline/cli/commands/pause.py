from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def pause(
    run: LatestRun = None,
    now: Annotated[bool, typer.Option("--now", help="End the running calls, and keep their edits.")] = False,
) -> None:
    """Stop a run once its calls have finished. `resume` goes on."""
    from crewline.cli.steering import helm_of
    from crewline.runs.steering import commands

    helm = helm_of(run)
    print(commands.pause(helm, now))
    print(f"Go on with: crewline resume {helm.view.id}")
