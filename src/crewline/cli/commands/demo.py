from typing import Annotated

import typer


def demo(
    backend: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use a real agent: claude, codex or opencode.")
    ] = None,
) -> None:
    """Watch a run on a small project. It needs no key."""
    from crewline.cli.driving import drive_and_report
    from crewline.reports.view import RunView
    from crewline.runs.demo import make_project
    from crewline.runs.start import Order, start

    project = make_project(backend)
    root = project.repo.root
    started = start(project, Order("tasks", str(root / "tasks")))
    print(f"A tiny shop with three tasks is in {root}.")
    if backend:
        print(f"The crew is your own {backend}, and its calls are billed as usual.\n")
    else:
        print("The crew is scripted, so no model is called. The engine, git and the tests are real.")
        print('Watch "discount": its developer claims a false "done".\n')
    try:
        drive_and_report(project, RunView(project.journal, started))
    finally:
        print(f"Type these in the demo's folder: cd {root}")
