from typing import Annotated

import typer


def doctor(
    live: Annotated[bool, typer.Option("--live", help="Also make one small, real agent call.")] = False,
    report: Annotated[
        bool, typer.Option("--report", help="Print Markdown to paste into a bug report, and exit with 0.")
    ] = False,
) -> None:
    """Check that a run could start here.

    This checks the repository, the crew, the backends, the sandbox, `notify`, commit signing, the forge and
    the database. It says how to fix each problem, and exits with 1 if there is one.

    The output of --report has versions, findings, the latest run's state and the latest crash's frames. It
    leaves out environment variables, commands, URLs, known secrets, tasks, prompts and logs. A finding can
    still contain one of your names or another program's error, so read the report before you publish it.

    \b
    Example:
      crewline doctor --live
    """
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
