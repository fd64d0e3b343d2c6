"""What `show` prints: one step in full, or the steps and items of a run or a task."""

from crewline.cli import output
from crewline.cli.items import item_state, print_advice_for, print_item
from crewline.cli.summary import heading
from crewline.cli.tables import print_table
from crewline.journal.state import RunView
from crewline.model.errors import BadInput, suggestion
from crewline.model.text import headline
from crewline.reports.jobs import job_details, job_row, section
from crewline.reports.lineage import lineage, records
from crewline.runs.project import Project


def print_details(project: Project, view: RunView, name: str | None, as_json: bool) -> None:
    if name is not None and name not in view.tasks and name not in view.items:
        _print_step(view, name, as_json)
    elif as_json:
        items = {id_: item.model_dump(mode="json") for id_, item in view.items.items() if id_ == name}
        output.print_json({"run": view.id, "jobs": lineage(view, name), "records": items})
    else:
        _print_overview(project, view, name)


def _print_step(view: RunView, step: str, as_json: bool) -> None:
    jobs, recorded = lineage(view, step), records(view, step)
    if not (jobs or recorded):
        hint = suggestion(step, [*view.tasks, *view.jobs]) or f" List its steps: crewline show {view.id}"
        raise BadInput(f'run {view.id} has nothing named "{step}".{hint}')
    file = output.console().file
    if as_json:
        others = {key: value for key, value in recorded.items() if key not in view.jobs}
        output.print_json({"run": view.id, "jobs": jobs, "records": others})
    elif jobs:
        for job in jobs:
            file.writelines(job_details(view, view.jobs[job["key"]], job))
    else:
        file.writelines(section(key, value) for key, value in recorded.items())


def _print_overview(project: Project, view: RunView, name: str | None) -> None:
    """`name` is a task's id or an item's id. None stands for the whole run."""
    out = output.console()
    out.print(heading(view))
    if jobs := [job for job in view.jobs.values() if name in (None, job.task)]:
        print_table(out, ("step", "time", "tokens", "cost", ""), map(job_row, jobs))
        out.print(f"\nOne step in full: crewline show {view.id} STEP")
    if past := [i for i in view.items.values() if i not in view.waiting and name in (None, i.task)]:
        out.print()
        rows = ([i.id, i.kind, item_state(view, i)[0], headline(i.text, 60)] for i in past)
        print_table(out, ("item", "kind", "state", ""), rows)
    for item in view.items.values():
        if item.id == name or (item in view.waiting and name in (None, item.task)):
            print_item(out, project, view, item)
            if item in view.waiting:
                print_advice_for(out, view, item)
