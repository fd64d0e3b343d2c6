from typing import Annotated

import typer


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also make one small, real agent call.")] = False,
) -> None:
    """Check that a run could start here."""
    from rich.text import Text

    from crewline.cli import output
    from crewline.model.text import plain
    from crewline.setup.doctor import Health, examine

    out, healthy = output.console(), True
    for found in examine(live):
        healthy &= found.health is not Health.PROBLEM
        gap = " " * (9 - len(found.health))
        out.print(
            Text.assemble(output.state(found.health), f"{gap}{found.topic}: {plain(found.text).strip()}")
        )
    raise typer.Exit(0 if healthy else 1)
