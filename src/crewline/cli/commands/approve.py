from typing import Annotated

import typer

from crewline.cli.options import Item, Resume, Run


def approve(
    run: Run,
    item: Item = None,
    waive: Annotated[
        bool,
        typer.Option(
            "--waive",
            help="Give a waiver: permit the change that the proof objects to, such as an edited test.",
        ),
    ] = False,
    edit: Annotated[
        bool,
        typer.Option("--edit", help="Open the document or plan in your editor, and approve your version."),
    ] = False,
    resume: Resume = False,
) -> None:
    """Approve a document, a task, an effect or a waiver.

    An item's id changes with its content, so you approve exactly what you were shown. If two people decide at
    once, the first decision counts.

    \b
    Examples:
      crewline approve 7f3k2 --resume
      crewline approve 7f3k2 export-csv --waive
    """
    from crewline.cli.deciding import record

    if edit and waive:
        raise typer.BadParameter("use --edit for a document or --waive for a waiver, not both.")
    record(run, item, "edit" if edit else "approve", waive=waive, resume=resume)
