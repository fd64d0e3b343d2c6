from typing import Annotated, Literal

import typer

from crewline.cli.options import Resume, Run


def retry(
    run: Run,
    task: Annotated[
        str | None,
        typer.Argument(metavar="[TASK]", help="One that ended or waits. By default, all failed and skipped."),
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Start over, without the kept work.")] = False,
    tier: Annotated[
        Literal["junior", "middle", "senior", "critical"] | None,
        typer.Option(case_sensitive=False, help="Use this tier's agent."),
    ] = None,
    resume: Resume = False,
) -> None:
    """Run what failed or was skipped again, with new rounds."""
    from crewline.cli.steering import finish, helm_of
    from crewline.model.settings import Tier
    from crewline.runs.steering import commands

    helm = helm_of(run)
    finish(helm, commands.retry(helm, task, fresh, Tier(tier) if tier else None), resume)
