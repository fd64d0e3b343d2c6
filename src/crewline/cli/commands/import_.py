from pathlib import Path
from typing import Annotated

import typer


def import_(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]", help="A project, a tool's folder or a file. By default, this project."
        ),
    ] = None,
) -> None:
    """Bring other tools' agents, commands, rules and MCP servers into .ai/."""
    import sys

    from crewline.git.repository import top_or_here
    from crewline.model.text import plain
    from crewline.setup.importing import import_files
    from crewline.sync.importing.report import report

    outcome = import_files(top_or_here(Path.cwd()), path)
    print(plain(report(outcome)))
    if outcome.failures:
        print(plain("\n".join(f"Not imported: {each}" for each in outcome.failures)), file=sys.stderr)
        raise typer.Exit(1)
