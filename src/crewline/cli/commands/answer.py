from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def answer(
    run: Run,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[ITEM] TEXT", help="A waiting item's id or its task's, if several wait; the answer."
        ),
    ],
    resume: Resume = False,
) -> None:
    """Answer a question, or give stuck work more rounds."""
    from crewline.cli.deciding import record

    if len(words) > 2:
        raise typer.BadParameter("put the answer in quotes.")
    record(run, words[0] if len(words) == 2 else None, "answer", words[-1], resume=resume)
