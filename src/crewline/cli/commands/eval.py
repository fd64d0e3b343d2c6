import sys
from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Json


def eval(
    suite: Annotated[str, typer.Argument(metavar="SUITE", help="A folder of cases, or starter.")],
    crew: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="A folder with an .ai folder. Repeatable.")
    ] = None,
    backend: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="In place of the crew's own. Repeatable.")
    ] = None,
    repeat: Annotated[int, typer.Option(metavar="N", min=1, help="Runs of each case.")] = 1,
    as_json: Json = False,
) -> None:
    """Measure crews on tasks with hidden tests."""
    from crewline.cli import output
    from crewline.evals.evaluate import evaluate, exposed, read_sides
    from crewline.evals.suite import find_suite
    from crewline.reports.eval import evaluation, evaluation_lines

    def say(text: str) -> None:
        print(text, file=sys.stderr)

    folder, sides = find_suite(suite), read_sides(crew or (), backend or ())
    warnings = exposed(sides)
    for warning in warnings:
        say(f"warning: {warning}")
    trials, stopped = [], False
    try:
        for trial in evaluate(folder, sides, repeat, say):
            trials.append(trial)
    except KeyboardInterrupt:  # what has been paid for is still reported
        stopped = True
    found = evaluation([side.name for side in sides], trials, warnings, stopped)
    if as_json:
        output.print_json(found.model_dump(mode="json"))
    else:
        print("\n".join(evaluation_lines(found)))
    raise typer.Exit(130 if stopped else 0 if found.complete else 1)
