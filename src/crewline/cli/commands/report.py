from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def report(
    run: LatestRun = None,
    html: Annotated[
        bool,
        typer.Option(
            "--html",
            help="Write one HTML file, with up to about 50,000 lines of the diff, and print its path.",
        ),
    ] = False,
) -> None:
    """Print a run's report, in Markdown.

    The report starts with what needs you, and what to check: waivers, changed tests, weak evidence and
    warnings. Then it has each task's summary, each criterion with its commit and tests, what each proof
    checked, the history, the spec and plan, and each role's cost.

    A run's pull request contains this report, including the first 300 characters of each note from `crewline
    tell`.

    \b
    Example:
      crewline report 7f3k2
    """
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
