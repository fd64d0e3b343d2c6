from typing import Annotated

import typer


def worker(
    slots: Annotated[
        int,
        typer.Option(metavar="N", min=1, max=256, help="How many agents, and how many gates, run at once."),
    ] = 2,
    lease: Annotated[
        int,
        typer.Option(
            metavar="SECONDS",
            min=2,
            help="How long this worker may be silent before other workers take its jobs.",
        ),
    ] = 15,
) -> None:
    """Run agent calls and gates for runs on other machines.

    Start it in a clone of the repository. It needs the extra crewline[workers], and a shared PostgreSQL
    database in CREWLINE_DATABASE_URL or the `database` setting.

    \b
    Example:
      crewline worker --slots 4
    """
    from crewline.cli.requirements import refuse_inside_a_run
    from crewline.model.errors import BadInput
    from crewline.runs.project import Project
    from crewline.workers.restart import retried_after_restart

    refuse_inside_a_run("worker")
    project = Project.at()
    if not project.is_shared:
        raise BadInput(
            "a worker needs a shared database. Set CREWLINE_DATABASE_URL, or `database` in .ai/crewline.yaml."
        )
    with retried_after_restart():
        _ = project.postgres  # connects before the import, so that a missing extra is explained
        from crewline.workers.worker import work

        work(project, slots, lease, lambda text: print(text, flush=True))
