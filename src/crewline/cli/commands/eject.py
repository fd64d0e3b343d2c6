from typing import Annotated

import typer


def eject(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]",
            help="Such as developer. If the name is ambiguous, add its kind: workflow/spec. With no name, "
            "list the built-in files.",
        ),
    ] = None,
) -> None:
    """Copy a built-in file into .ai/, so that you can edit it.

    The file can be a role, a workflow, a rule or a template. New runs use your copy instead of the original.
    Nothing is overwritten.

    \b
    Examples:
      crewline eject developer
      crewline eject workflow/spec
    """
    from crewline.cli import output
    from crewline.cli.tables import print_table
    from crewline.runs.project import crew_place
    from crewline.setup import eject as ejecting

    if name is None:
        rows = ((kind, ", ".join(names)) for kind, names in ejecting.built_in().items())
        print_table(output.console(), ("kind", "names"), rows)
        return
    root, package = crew_place()
    file = ejecting.eject(root, name, package if (root / package / ".ai").is_dir() else "")
    print(f"Wrote {file.relative_to(root).as_posix()}. New runs use it in place of the built-in one.")
