from typing import Annotated

import typer

from crewline.cli.options import Resume, Run, Task


def skip(
    run: Run,
    task: Task,
    keep_dependents: Annotated[
        bool, typer.Option("--keep-dependents", help="Build the tasks that need it all the same.")
    ] = False,
    resume: Resume = False,
) -> None:
    """Go on without a task. Its work is kept."""
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import commands

    helm = helm_of(run)
    finish(helm, commands.skip(helm, task, keep_dependents), resume)
