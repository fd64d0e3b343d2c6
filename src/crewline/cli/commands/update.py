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
    """Bring a run's branch up to date with a base that moved.

    The branch is rebased, or gets a merge commit if crewline has pushed it. The result must pass the proof.
    The developer is called only for a conflict or a red gate.

    Nothing is fetched, so pull first. The run's branch must not be checked out.

    A rebase takes only the run's own commits. If the new base lacks commits that the run started from, they
    are left behind. A workflow with no developer, such as `docs`, needs a merge that is clean and green.

    \b
    Examples:
      crewline update 7f3k2 --resume
      crewline update 7f3k2 --onto origin/release-2 --resume
    """
    from crewline.cli.steering import finish, helm_of
    from crewline.runs.steering import updating

    helm = helm_of(run)
    finish(helm, updating.update(helm, onto), resume)
