from typing import Annotated

import typer

from crewline.cli.options import Resume, Run, Task


def skip(
    run: Run,
    task: Task,
    keep_dependents: Annotated[
        bool, typer.Option("--keep-dependents", help="Still build the tasks that depend on it.")
    ] = False,
    resume: Resume = False,
) -> None:
    """Leave a task out of a run.

    The task's agent is stopped, and `crewline diff` still shows its work. Tasks that depend on it are skipped
    too. The run can still end as done, with a warning, and its report shows the task's criteria as not
    delivered.

    \b
    Example:
      crewline skip 7f3k2 dark-mode --resume
    """
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import commands

    helm = helm_of(run)
    finish(helm, commands.skip(helm, task, keep_dependents), resume)
