from typing import Annotated

import typer


def eject(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="Such as developer or workflow/spec. With none, list them."),
    ] = None,
) -> None:
    """Copy a built-in role, workflow, rule or template into .ai/, to change it."""
    from pathlib import Path

    from crewline.cli import output
    from crewline.git.repository import top_or_here
    from crewline.setup import eject as ejecting

    if name is None:
        rows = ((kind, ", ".join(names)) for kind, names in ejecting.built_in().items())
        output.print_table(output.console(), ("kind", "names"), rows)
        return
    root = top_or_here(Path.cwd())
    file = ejecting.eject(root, name)
    print(f"Wrote {file.relative_to(root).as_posix()}. New runs use it in place of the built-in one.")
