from typing import Annotated

import typer

from crewline.cli.options import Item, Resume, Run


def reject(
    run: Run,
    item: Item = None,
    reason: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            help="What should change. Without a reason, the task or the run fails.",
            show_default=False,
        ),
    ] = "",
    resume: Resume = False,
) -> None:
    """Send waiting work back with a reason, or fail it.

    Without --reason, the task or the run fails, and tasks that depend on it are skipped. `crewline retry` can
    run them again.

    With --reason, a role's work goes back to that role, with new rounds. A rejected `approve` step or effect
    goes back to an earlier step, and the command is refused if there is none. A task that waits to start
    keeps waiting. What no role can fix still fails: a stuck command or effect, a red base or head, a fault,
    or the budget.

    \b
    Example:
      crewline reject 7f3k2 export-csv --reason "Keep the old column order"
    """
    from crewline.cli.deciding import record

    if reason and not reason.strip():
        raise typer.BadParameter(
            "the reason is empty. Give one, or leave --reason out to fail the task or run."
        )
    record(run, item, "reject", reason.strip(), resume=resume)
