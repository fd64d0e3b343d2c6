from typing import Annotated

import typer


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also make one small, real agent call.")] = False,
    report: Annotated[
        bool, typer.Option("--report", help="Print what a bug report needs, with no secret.")
    ] = False,
) -> None:
    """Check that a run could start here."""
    from rich.text import Text

    from crewline.cli import output
    from crewline.model.text import plain
    from crewline.setup.doctor import Health, examine

    if report:
        from crewline.setup.bug_report import bug_report

        for line in bug_report(live):
            print(line, flush=True)
        return
    out, healthy = output.console(), True
    for found in examine(live):
        healthy &= found.health is not Health.PROBLEM
        gap = " " * (9 - len(found.health))
        out.print(
            Text.assemble(output.state(found.health), f"{gap}{found.topic}: {plain(found.text).strip()}")
        )
    raise typer.Exit(0 if healthy else 1)
