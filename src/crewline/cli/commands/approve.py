from typing import Annotated

import typer

from crewline.cli.options import Item, Resume, Run


def approve(
    run: Run,
    item: Item = None,
    waive: Annotated[
        bool, typer.Option("--waive", help="Accept what a check held back, in this diff.")
    ] = False,
    edit: Annotated[
        bool, typer.Option("--edit", help="Change the document in $EDITOR, and approve your version.")
    ] = False,
    resume: Resume = False,
) -> None:
    """Approve something that waits."""
    from crewline.cli.deciding import record

    if edit and waive:
        raise typer.BadParameter("--edit is for a document, and --waive for a waiver. Give one.")
    record(run, item, "edit" if edit else "approve", waive=waive, resume=resume)
