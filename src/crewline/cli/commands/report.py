from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def report(
    run: LatestRun = None,
    html: Annotated[
        bool, typer.Option("--html", help="Write one file to share, and print its path.")
    ] = False,
) -> None:
    """Print a run's report in Markdown. It has what needs you, criteria, evidence and cost."""
    from crewline.reports import markdown
    from crewline.runs.project import Project
    from crewline.runs.standing import standing_of

    project = Project.at()
    view = project.view(run)
    standing = standing_of(project, view)
    if not html:
        print(markdown.report(view, standing), end="")
        return
    from crewline.web.report import shareable

    file = view.journal.file(view.id, f"crewline-{view.id}.html")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(shareable(project, view, standing), encoding="utf-8")
    print(file)
