from typing import Annotated

import typer

from crewline.cli.options import Json


def check(
    workflow: Annotated[
        str | None, typer.Argument(metavar="[WORKFLOW]", help="By default, all of your own.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Say whether the crew is ready for production. No agent or effect runs."""
    from dataclasses import asdict

    from crewline.cli import output
    from crewline.model.text import plain
    from crewline.runs.project import crew_place
    from crewline.setup.check import check_crew

    root, package = crew_place()
    found = check_crew(root, workflow, package)
    if as_json:
        output.print_json({"schema_version": 1, "ready": not found.problems, **asdict(found)})
    else:
        for label, findings in (("note", found.notes), ("problem", found.problems)):
            for each in findings:
                print(plain(f"{label}: {each.where + ': ' if each.where else ''}{each.text}"))
        print(f"Checked {plain(', '.join(found.workflows))}. Handoffs tried: {len(found.handoffs)}.")
        print(f"Not ready. Problems: {len(found.problems)}." if found.problems else "Ready.")
    raise typer.Exit(1 if found.problems else 0)
