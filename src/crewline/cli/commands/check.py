from typing import Annotated

import typer

from crewline.cli.options import Json


def check(
    workflow: Annotated[
        str | None,
        typer.Argument(metavar="[WORKFLOW]", help="The workflow to check. By default, all of your own."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Check that your workflows are ready to run unattended.

    No agent, command or effect runs. The exit code is 1 if there is a problem. If you have no workflow of
    your own, the built-in ones are checked, and what they lack is only a note.

    \b
    Kinds of finding:
      reference  An error in a workflow; an unknown MCP server or program
      missing    No owner, purpose, success, deadline, budget or time-out;
                 an effect with no `check` or `undo`
      handoff    A malformed result that an agent step would accept
      injection  Text from an agent or an input inside a shell script

    To fix an injection, pass the text as an argument: `[sh, -c, 'echo "$1"', "-", "{{ input }}"]`. The JSON
    has `ready`, `workflows`, `problems`, `notes` and `handoffs`.

    \b
    Example:
      crewline check digest
    """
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
        print(f"Checked {plain(', '.join(found.workflows))}. Malformed results tried: {len(found.handoffs)}.")
        print(f"Not ready. Problems: {len(found.problems)}." if found.problems else "Ready.")
    raise typer.Exit(1 if found.problems else 0)
