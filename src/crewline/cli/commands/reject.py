from typing import Annotated

import typer

from crewline.cli.options import Item, Resume, Run


def reject(
    run: Run,
    item: Item = None,
    reason: Annotated[
        str,
        typer.Option(help="Send it back with this. With none, the task or run fails.", show_default=False),
    ] = "",
    resume: Resume = False,
) -> None:
    """Reject something that waits."""
    from crewline.cli.deciding import record

    if reason and not reason.strip():
        raise typer.BadParameter(
            "the reason is empty. Give one, or leave --reason out to fail the task or run."
        )
    record(run, item, "reject", reason.strip(), resume=resume)
