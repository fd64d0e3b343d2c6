from pathlib import Path
from typing import Annotated

import typer


def import_(
    path: Annotated[
        Path | None,
        typer.Argument(
            metavar="[PATH]", help="A project, a tool's folder or one file. By default, this project."
        ),
    ] = None,
) -> None:
    """Copy other tools' agents, commands and rules into .ai/.

    Skills and MCP servers are imported too. The output names whatever could not be kept. No source file is
    changed, and nothing is overwritten. Check the result for secrets before you commit it.

    The exit code is 1 if a file could not be read, and 2 if PATH contains nothing usable.

    \b
    Examples:
      crewline import
      crewline import ~/.claude/agents
    """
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
