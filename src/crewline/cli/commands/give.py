from typing import Annotated

import typer

from crewline.cli.options import Resume, Run, Task


def give(
    run: Run,
    task: Task,
    ref: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="REF",
            help="Hand in this commit instead: all that it changes since it left the run's branch.",
        ),
    ] = None,
    resume: Resume = False,
) -> None:
    """Hand in your own work on a task.

    This takes the files in the folder from `crewline take`, committed or not. They go through the same proof,
    reviews and approvals as an agent's work. The developer is called only if one of those objects.

    If you have committed to the run's branch itself, name that branch with --from. Your commits are then
    removed from its end, and come back as the task's one commit.

    \b
    Example:
      crewline give 7f3k2 export-csv --resume
    """
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import by_hand

    helm = helm_of(run)
    finish(helm, by_hand.give(helm, task, ref), resume)
