from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def pause(
    run: LatestRun = None,
    now: Annotated[
        bool, typer.Option("--now", help="Stop the running calls at once, and keep their edits.")
    ] = False,
) -> None:
    """Pause a run once its running calls have finished.

    No new call starts, and the run's state becomes `interrupted`. `crewline resume` continues it.

    \b
    Example:
      crewline pause 7f3k2
    """
    from crewline.cli.steering import helm_of
    from crewline.runs.steering import commands

    helm = helm_of(run)
    print(commands.pause(helm, now))
    print(f"Continue with: crewline resume {helm.view.id}")
