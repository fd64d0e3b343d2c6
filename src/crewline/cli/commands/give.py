from typing import Annotated

import typer

from crewline.cli.options import Resume, Run, Task


def give(
    run: Run,
    task: Task,
    ref: Annotated[
        str | None, typer.Option("--from", metavar="REF", help="This commit's files, not the taken folder's.")
    ] = None,
    resume: Resume = False,
) -> None:
    """Hand in your own work on a task, to be proven and reviewed."""
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import by_hand

    helm = helm_of(run)
    finish(helm, by_hand.give(helm, task, ref), resume)
