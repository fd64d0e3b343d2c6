"""Arguments that several commands share."""

from typing import Annotated

import typer

Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, the start of it, or its branch.")]
LatestRun = Annotated[str | None, typer.Argument(metavar="[RUN]", help="A run's id. By default, the latest.")]
Item = Annotated[
    str | None,
    typer.Argument(
        metavar="[ITEM]", help="A waiting item's id, or its task's. Not needed if one thing waits."
    ),
]
Task = Annotated[str, typer.Argument(metavar="TASK", help="A task's id.")]
Resume = Annotated[bool, typer.Option("--resume", help="Then drive the run on, in the background.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Detach = Annotated[bool, typer.Option("--detach", help="Go on in the background, and return at once.")]
EditsTests = Annotated[
    list[str] | None,
    typer.Option("--edits-tests", metavar="GLOB", help="Existing tests that may change. Repeatable."),
]
