from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def add(
    run: Run,
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="What to build: a sentence, or the path of a task file.")
    ],
    id_: Annotated[
        str | None,
        typer.Option(
            "--id", metavar="ID", help="The new task's id. If the file has several tasks, the one to add."
        ),
    ] = None,
    after: Annotated[
        list[str] | None, typer.Option(metavar="TASK", help="A task that must land first. Repeatable.")
    ] = None,
    resume: Resume = False,
) -> None:
    """Add a task to a run, on the same branch.

    The task joins the last task list that the run has reached. If that list was already finished, the steps
    after it run again once the task lands, with their approvals and effects. In `feature`, those steps
    include the branch's review and the docs. An open pull request gets the new commits.

    \b
    Example:
      crewline add 7f3k2 "Log each export" --after export-csv --resume
    """
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import adding

    helm = helm_of(run)
    finish(helm, adding.add(helm, text, id_, after or ()), resume)
