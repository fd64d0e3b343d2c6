from typing import Annotated

import typer


def ask(
    question: Annotated[str, typer.Argument(metavar="TEXT", help="The question.")],
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The role that answers. Repeatable."),
    ] = None,
) -> None:
    """Ask a role a question about the project.

    The role reads HEAD and can change nothing. Its answer is saved in a file, whose path is printed.

    Without --role, crewline picks the role whose name and description share the most words with the question,
    or else `researcher`. No model is called to choose.

    \b
    Examples:
      crewline ask "How are totals rounded?"
      crewline ask "Is the cache safe?" --role code-reviewer --role architect
    """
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
            print(f"When the run is done, read the answers with: crewline report {run}")
