from typing import Annotated

import typer


def ask(
    question: Annotated[str, typer.Argument(metavar="TEXT", help="The question.")],
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Who answers. Repeatable. By default, the role that fits best."),
    ] = None,
) -> None:
    """Have a role answer a question in a file. It changes nothing."""
    from crewline.cli.driving import drive_and_report
    from crewline.journal.state import RunView
    from crewline.model.text import plain, storable
    from crewline.runs import ask as asking
    from crewline.runs.project import Project

    project = Project.at()
    run, roles = asking.ask(project, storable(question), role or [])
    print(plain(f"Asking {', '.join(roles)}.") + ("" if role else " To ask another role, use --role."))
    try:
        drive_and_report(project, RunView(project.journal, run))
    finally:
        view = project.view(run)
        for file in asking.write_reports(view):
            print(f"Answer: {file}")
        if not view.state.ended:
            print(f"Once it is done, the answers are in: crewline report {run}")
