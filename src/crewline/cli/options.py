"""Arguments that several commands share."""

from typing import Annotated

import typer

Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, the start of its id, or its branch.")]
LatestRun = Annotated[
    str | None, typer.Argument(metavar="[RUN]", help="A run's id or branch. By default, the latest run.")
]
Item = Annotated[
    str | None,
    typer.Argument(
        metavar="[ITEM]", help="A waiting item's id, or its task's id. Needed only if several items wait."
    ),
]
Task = Annotated[str, typer.Argument(metavar="TASK", help="A task's id.")]
Resume = Annotated[
    bool, typer.Option("--resume", help="Then continue the run in the background, if it is not active.")
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document on stdout.")]
Detach = Annotated[bool, typer.Option("--detach", help="Run in the background, and return at once.")]
EditsTests = Annotated[
    list[str] | None,
    typer.Option(
        "--edits-tests", metavar="GLOB", help="Permit changes to the existing tests that match. Repeatable."
    ),
]
