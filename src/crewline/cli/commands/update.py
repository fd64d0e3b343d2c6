from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def update(
    run: Run,
    onto: Annotated[
        str | None,
        typer.Option(metavar="REF", help="The new base. By default, the branch that the run started from."),
    ] = None,
    resume: Resume = False,
) -> None:
    """Bring the run's branch up to a base that has moved."""
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import updating

    helm = helm_of(run)
    finish(helm, updating.update(helm, onto), resume)
