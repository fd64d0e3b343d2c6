import sys
from dataclasses import replace
from typing import Annotated

import typer

from crewline.cli.options import Detach, EditsTests, Json


def run(
    workflow: Annotated[str, typer.Argument(metavar="WORKFLOW", help="Such as feature, tasks or fix.")],
    text: Annotated[
        str,
        typer.Argument(
            metavar="[TEXT]", help="Its input. For tasks, a folder or a file.", show_default=False
        ),
    ] = "",
    yes: Annotated[
        bool, typer.Option("--yes", help="Give approvals, except for hitl and critical tasks.")
    ] = False,
    as_json: Json = False,
    base: Annotated[str, typer.Option(metavar="REF", help="The commit to start from.")] = "HEAD",
    branch: Annotated[
        str | None, typer.Option(metavar="NAME", help="The name of the run's new branch.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID,…", help="Do only these tasks, and those that they need.")
    ] = None,
    detach: Detach = False,
    edits_tests: EditsTests = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="An input of the workflow. Repeatable."),
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Do only the next task of the list.")] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Like --once, in the agent's own interactive screen.")
    ] = False,
    pull: Annotated[
        bool, typer.Option("--pr", help="End with a pull request that carries the report.")
    ] = False,
    draft: Annotated[bool, typer.Option("--draft", help="Like --pr, as a draft.")] = False,
    key: Annotated[str | None, typer.Option(metavar="K", help="Start at most one run with this key.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Start nothing. Show the tasks, gates, agents and least calls.")
    ] = False,
) -> None:
    """Start a run, and drive it until it ends or waits."""
    from crewline.jobs.terminal import has_terminal
    from crewline.journal.state import RunView
    from crewline.model.text import storable
    from crewline.runs.order import Order
    from crewline.runs.outset import warm_up
    from crewline.runs.project import Project
    from crewline.runs.start import prepare, start

    if any("=" not in each for each in inputs or ()):
        raise typer.BadParameter("--set takes NAME=VALUE.")
    if watch and (as_json or detach or sys.platform == "win32" or not has_terminal()):
        raise typer.BadParameter("--watch needs a Unix terminal, and goes with neither --json nor --detach.")
    given = dict(storable(each).split("=", 1) for each in inputs or ())
    project = Project.at()
    text, key = storable(text), key and storable(key)
    order = Order(workflow, text, base, yes, key, edits_tests or (), given, once or watch, watch)
    order = replace(order, branch=branch, only=only or None, pull=pull or draft, draft=draft)
    if dry_run:
        from crewline.cli.dry_run import print_dry_run

        print_dry_run(prepare(project, order), as_json)
        return
    started = start(project, order)
    if not (detach or key):  # a run with a key may have begun long ago
        warm_up(project, started)
    from crewline.cli.driving import drive_and_report
    from crewline.cli.lists_read import print_lists_of

    print_lists_of(project, started, as_json)
    view = RunView(project.journal, started)
    drive_and_report(project, view, as_json=as_json, detached=detach, patient=key is not None)
