from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def tell(
    run: Run,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[TASK] TEXT",
            help="A task's id, if the note is for one task, and then the note in quotes.",
        ),
    ],
    now: Annotated[
        bool,
        typer.Option(
            "--now", help="Stop the running call. The next call gets the note and the edits so far."
        ),
    ] = False,
    resume: Resume = False,
) -> None:
    """Send a note to one task, or to all unfinished work.

    The note is in every later prompt of the task, the reviewers' too. The task does not land before its
    developer has seen the note, so a late note costs one more call. A note does not settle a waiting item.

    Without TASK, the note also goes to steps outside the tasks, such as the planner, and to tasks that you
    add later.

    \b
    Example:
      crewline tell 7f3k2 export-csv "Use the csv module"
    """
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import commands

    if len(words) > 2:
        raise typer.BadParameter("put the note in quotes.")
    helm = helm_of(run)
    if len(words) == 1 and words[0] in helm.view.tasks:
        raise typer.BadParameter(f"{words[0]} is a task. Put the note after it, in quotes.")
    finish(helm, commands.tell(helm, words[0] if len(words) == 2 else None, words[-1], now), resume)
