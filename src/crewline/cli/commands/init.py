from typing import Annotated

import typer


def init(
    agent: Annotated[
        bool, typer.Option("--agent", help="Let a read-only agent propose the set-up and gates.")
    ] = False,
) -> None:
    """Write .ai/crewline.yaml from what is found here."""
    import sys
    from functools import partial

    from crewline.runs.project import Project
    from crewline.setup.init import initialise

    def wants_free_shell() -> bool:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return False
        print("\nThere is no sandbox here, so a developer gets only edits and the gates' commands.")
        return typer.confirm("Give it a shell with no prompts, and with your rights?", default=False)

    if not initialise(Project.at(), partial(print, flush=True), wants_free_shell, agent):
        raise typer.Exit(1)
