from typing import Annotated

import typer


def worker(
    slots: Annotated[
        int,
        typer.Option(metavar="N", min=1, max=256, help="How many agents, and how many gates, run at once."),
    ] = 2,
    lease: Annotated[
        int,
        typer.Option(metavar="SECONDS", min=2, help="How long it may be silent before others take its jobs."),
    ] = 15,
) -> None:
    """Run the jobs of this repository's runs, from a shared database."""
    from crewline.model.errors import BadInput
    from crewline.runs.nesting import is_inside_a_run
    from crewline.runs.project import Project

    if is_inside_a_run():
        raise BadInput("an agent inside a run can't use `crewline worker`.")
    project = Project.at()
    if not (project.is_shared and project.postgres):
        raise BadInput(
            "a worker needs a shared database. Set CREWLINE_DATABASE_URL, or `database` in .ai/crewline.yaml."
        )
    from crewline.workers.worker import work

    work(project, slots, lease, lambda text: print(text, flush=True))
