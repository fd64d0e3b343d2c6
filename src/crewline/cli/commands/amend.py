from pathlib import Path
from typing import Annotated

import typer

from crewline.cli.options import Run


def amend(
    run: Run,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="F", help="The whole new spec, instead of $EDITOR.")
    ] = None,
) -> None:
    """Change the approved spec of a run that is under way."""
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
        print(f"Go on with: crewline resume {view.id}")
    else:
        print("The spec is the same, so nothing was changed.")
