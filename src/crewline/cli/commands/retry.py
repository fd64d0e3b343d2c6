import sys
from typing import Annotated, Literal

import typer

from crewline.cli.options import Resume, Run


def retry(
    run: Run,
    task: Annotated[
        str | None,
        typer.Argument(
            metavar="[TASK]",
            help="A failed, skipped or waiting task. By default, all failed and skipped tasks.",
        ),
    ] = None,
    fresh: Annotated[
        bool,
        typer.Option(
            "--fresh",
            help="Start again from the branch's head, without the work so far. The task's effects happen "
            "again.",
        ),
    ] = False,
    tier: Annotated[
        Literal["junior", "middle", "senior", "critical"] | None,
        typer.Option(
            metavar="NAME",
            case_sensitive=False,
            help="Use the agent of this tier: junior, middle, senior or critical.",
        ),
    ] = None,
    resume: Resume = False,
) -> None:
    """Run stuck, failed or skipped tasks again.

    Each task continues at the step where it stopped, with its work so far and new rounds. Tasks that depend
    on it follow. Without TASK, a failed step outside the tasks is retried too. A run that has ended is
    reopened, unless it was cancelled or has undone its effects.

    \b
    Examples:
      crewline retry 7f3k2 --resume
      crewline retry 7f3k2 export-csv --tier senior
    """
    from crewline.cli.steering import finish, helm_of
    from crewline.model.errors import BadInput
    from crewline.model.settings import Tier
    from crewline.model.text import plain
    from crewline.runs.crews import unused_edits
    from crewline.runs.steering import commands

    helm = helm_of(run)
    try:
        edits = unused_edits(helm.project, helm.view)  # a retry often follows a fix in .ai/
    except BadInput as error:
        edits = []
        print(f"warning: the run can't take edits to .ai/: {plain(str(error))}", file=sys.stderr)
    said = commands.retry(helm, task, fresh, Tier(tier) if tier else None, edits)
    finish(helm, said, resume, unused_edits=edits)
