from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Run


def amend(
    run: Run,
    file: Annotated[
        Path | None,
        typer.Option("--file", metavar="FILE", help="Read the whole new spec from this file instead."),
    ] = None,
) -> None:
    """Change the approved spec of an unfinished run.

    This opens the spec in your editor. The run must be waiting or interrupted. When you resume it, what has
    landed stays and the rest is planned again. Waiting items expire, except a spent budget.

    \b
    Example:
      crewline amend 7f3k2
    """
    from contextlib import nullcontext

    from crewline.cli.editor import edited, read_text
    from crewline.runs import amend as amending
    from crewline.runs.project import Project

    project = Project.at()
    view = project.view(run)
    spec = amending.spec_of(view)
    with nullcontext(read_text(file)) if file else edited(spec.text, ".md") as text:
        changed = amending.amend(project, view, spec, text)
    if changed:
        print("The spec is changed. What has landed stays, and the rest is planned again.")
        print(f"Continue with: crewline resume {view.id}")
    else:
        print("You did not change the spec, so nothing was recorded.")
