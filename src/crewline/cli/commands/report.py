from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def report(
    run: LatestRun = None,
    html: Annotated[
        bool, typer.Option("--html", help="Write one file to share, and print its path.")
    ] = False,
) -> None:
    """Print a run's report in Markdown: warnings, criteria with their evidence, and cost."""
    from crewline.reports import markdown
    from crewline.runs.project import Project

    view = Project.at().view(run)
    if not html:
        print(markdown.report(view), end="")
        return
    from crewline.web.pages import shareable

    file = view.journal.file(view.id, f"crewline-{view.id}.html")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(shareable(view), encoding="utf-8")
    print(file)
