from typing import Annotated

import typer

from crewline.cli.options import Item, Run


def approve(
    run: Run,
    item: Item = None,
    waive: Annotated[
        bool, typer.Option("--waive", help="Accept what a check held back, in this diff.")
    ] = False,
) -> None:
    """Approve something that waits."""
    from crewline.cli.deciding import record

    record(run, item, "approve", waive=waive)
