from typing import Annotated

import typer

from crewline.cli.options import Json, LatestRun


def show(
    run: LatestRun = None,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A task, an item, a step's id or key.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List a run's steps, or show one's input, prompt, output and versions."""
    from crewline.cli import output
    from crewline.cli.items import print_item, print_ways, standing
    from crewline.cli.summary import heading
    from crewline.model.errors import BadInput, suggestion
    from crewline.model.text import headline
    from crewline.reports.jobs import job_details, job_row, section
    from crewline.reports.lineage import lineage, records
    from crewline.runs.project import Project

    project = Project.at()
    view, out = project.view(run), output.console()
    is_step = name is not None and name not in view.tasks and name not in view.items
    made = lineage(view, name) if is_step or as_json else []
    recorded = records(view, name) if name is not None and is_step else {}
    if is_step and not (made or recorded):
        raise BadInput(
            f'run {view.id} has nothing named "{name}".{suggestion(name or "", [*view.tasks, *view.jobs])}'
        )
    if as_json:
        if name is not None and name in view.items:
            recorded = {name: view.items[name].model_dump(mode="json")}
        others = {key: value for key, value in recorded.items() if key not in view.jobs}
        output.print_json({"run": view.id, "jobs": made, "records": others})
        return
    if is_step:
        for each in made:
            out.file.writelines(job_details(view, view.jobs[each["key"]], each))
        if not made:
            out.file.writelines(section(key, value) for key, value in recorded.items())
        return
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
