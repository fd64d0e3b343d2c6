from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def add(
    run: Run,
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="What to build, in a sentence; or a task file.")
    ],
    id_: Annotated[str | None, typer.Option("--id", metavar="ID", help="The new task's id.")] = None,
    after: Annotated[
        list[str] | None, typer.Option(metavar="TASK", help="A task that it needs. Repeatable.")
    ] = None,
    resume: Resume = False,
) -> None:
    """Add a task to a run, on the same branch."""
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import adding

    helm = helm_of(run)
    finish(helm, adding.add(helm, text, id_, after or ()), resume)
