from typing import Annotated

import typer


def eject(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="Such as developer or workflow/spec. With none, list them."),
    ] = None,
) -> None:
    """Copy a built-in role, workflow, rule or template into .ai/, to change it."""
    from crewline.cli import output
    from crewline.runs.project import crew_place
    from crewline.setup import eject as ejecting

    if name is None:
        rows = ((kind, ", ".join(names)) for kind, names in ejecting.built_in().items())
        output.print_table(output.console(), ("kind", "names"), rows)
        return
    root, package = crew_place()
    file = ejecting.eject(root, name, package if (root / package / ".ai").is_dir() else "")
    print(f"Wrote {file.relative_to(root).as_posix()}. New runs use it in place of the built-in one.")
