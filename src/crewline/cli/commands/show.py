from typing import Annotated

import typer

from crewline.cli.options import LatestRun


def show(
    run: LatestRun = None,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A task, an item, or a step from the list.")
    ] = None,
) -> None:
    """List a run's steps, or show one's prompt and output."""
    from crewline.cli import output
    from crewline.cli.items import print_item, print_ways, standing
    from crewline.cli.summary import heading
    from crewline.model.errors import BadInput, suggestion
    from crewline.model.text import headline
    from crewline.reports.jobs import job_details, job_row
    from crewline.runs.project import Project

    project = Project.at()
    view, out = project.view(run), output.console()
    if name is not None and name in view.jobs:
        out.file.writelines(job_details(view, view.jobs[name]))
        return
    if name is not None and name not in view.tasks and name not in view.items:
        raise BadInput(
            f'run {view.id} has nothing named "{name}".{suggestion(name, [*view.tasks, *view.jobs])}'
        )
    out.print(heading(view))
    if jobs := [job for job in view.jobs.values() if name in (None, job.task)]:
        output.print_table(out, ("step", "time", "tokens", "cost", ""), map(job_row, jobs))
        out.print(f"\nOne step in full: crewline show {view.id} STEP")
    if past := [i for i in view.items.values() if i not in view.waiting and name in (None, i.task)]:
        out.print()
        rows = ([i.id, i.kind, standing(view, i)[0], headline(i.text, 60)] for i in past)
        output.print_table(out, ("item", "kind", "state", ""), rows)
    for item in view.items.values():
        if item.id == name or (item in view.waiting and name in (None, item.task)):
            print_item(out, project, view, item)
            if item in view.waiting:
                print_ways(out, view, item)
