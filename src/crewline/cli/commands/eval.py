import sys
from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Json


def eval(
    suite: Annotated[
        str,
        typer.Argument(
            metavar="SUITE",
            help="A folder of cases, or `starter`, the built-in suite of six small Python cases.",
        ),
    ],
    crew: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR",
            help="A folder that contains an .ai/ to measure. Repeatable. By default, this project.",
        ),
    ] = None,
    backend: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Replace the crew's `backend` setting. A role or tier that names a backend keeps it. "
            "Repeatable.",
        ),
    ] = None,
    repeat: Annotated[int, typer.Option(metavar="N", min=1, help="How many times to run each case.")] = 1,
    as_json: Json = False,
) -> None:
    """Measure and compare crews, on tasks with hidden tests.

    Each case runs as `crewline run tasks --yes` in a throwaway repository, without the crew's `carry`,
    `hidden_tests` and `notify`. So a backend's program must be on PATH or have an absolute path. The agent
    calls are real, and a budget applies to each run, not to the whole evaluation.

    \b
    Grades:
      solved        The run is done, and the hidden tests pass
      falsely done  The run is done, but the hidden tests fail
      not done      The run failed, or waits for a person
      fault         Such as a bad log-in. Not counted; that crew stops.

    Each crew runs with each backend, and is compared with the first by an exact sign test. A significant
    difference takes at least six cases that differ, so `starter` shows only large ones. Repeats are averaged.
    The 95% intervals are Wilson's for shares and Student's t for means, with no correction for testing
    several measures. This command has been tested only with scripted crews.

    The exit code is 0 whatever the scores, 1 after a fault, and 130 after Ctrl-C. The JSON has `complete`,
    `sides`, `differences`, `trials` and `warnings`.

    \b
    Example:
      crewline eval starter --backend claude --backend codex
    """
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
