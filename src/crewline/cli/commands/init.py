from typing import Annotated

import typer


def init(
    agent: Annotated[
        bool,
        typer.Option(
            "--agent",
            help="Also make one read-only agent call, to propose `setup` and the gates. The proposal is "
            "tried before it is kept.",
        ),
    ] = False,
) -> None:
    """Detect the project's settings, and write .ai/crewline.yaml.

    This finds your agent, and reads your manifests and CI files for the `setup` command and the gates. It
    tries those commands in a fresh workspace, so it runs your project's code. It overwrites nothing. Read the
    new file, and commit it.

    A red test gate is kept, so no task lands until it passes. Any other red gate is commented out. If `setup`
    fails, the file is written for you to fix, and the exit code is 1.

    In a subfolder that has its own manifest, this writes settings for that package alone.

    \b
    Example:
      crewline init
    """
    import sys
    from functools import partial

    from crewline.runs.project import Project
    from crewline.setup.init import initialise

    def allows_any_command() -> bool:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return False
        print("\nThere is no sandbox here, so the developer may only edit files and run the gates' commands.")
        return typer.confirm("Let it run any command, with your rights and without asking?", default=False)

    if not initialise(Project.at(), partial(print, flush=True), allows_any_command, agent):
        raise typer.Exit(1)
