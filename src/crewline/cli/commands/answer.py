from typing import Annotated

import typer

from crewline.cli.options import Resume, Run


def answer(
    run: Run,
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="[ITEM] TEXT", help="The item, if several wait, and then your answer in quotes."
        ),
    ],
    resume: Resume = False,
) -> None:
    """Answer a question, or give advice to a stuck task.

    The answer goes to the role that asked. A stuck task also gets new rounds. ITEM is a waiting item's id or
    its task's id, and is needed only if several items wait.

    \b
    Example:
      crewline answer 7f3k2 export-csv "Yes, start with a BOM" --resume
    """
    from crewline.cli.deciding import record

    if len(words) > 2:
        raise typer.BadParameter("put the answer in quotes.")
    record(run, words[0] if len(words) == 2 else None, "answer", words[-1], resume=resume)
