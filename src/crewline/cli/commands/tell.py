from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def tell(
    run: Run,
    words: Annotated[
        list[str], typer.Argument(metavar="[TASK] TEXT", help="A task's id, if it is for just one; the note.")
    ],
    now: Annotated[bool, typer.Option("--now", help="End the running call, and keep its edits.")] = False,
    resume: Resume = False,
) -> None:
    """Send a note to one task, or to all that have not landed."""
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import commands

    if len(words) > 2:
        raise typer.BadParameter("put the note in quotes.")
    helm = helm_of(run)
    if len(words) == 1 and words[0] in helm.view.tasks:
        raise typer.BadParameter(f"{words[0]} is a task. Put the note after it, in quotes.")
    finish(helm, commands.tell(helm, words[0] if len(words) == 2 else None, words[-1], now), resume)
