from typing import Annotated

import typer


def demo(
    backend: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Use a real agent, at your cost: claude, codex or opencode."),
    ] = None,
) -> None:
    """Watch a feature being built, with no key and no cost.

    This makes a small project in a temporary folder, and runs the `feature` workflow on it. The agents are
    scripted. The engine, git and the tests are real.

    \b
    Example:
      crewline demo
    """
    from crewline.cli import output
    from crewline.cli.demo_view import DemoView
    from crewline.cli.driving import drive_and_report
    from crewline.reports.markdown import report
    from crewline.runs.order import Order
    from crewline.runs.start import start
    from crewline.setup.demo import idea, make_project

    project = make_project(backend)
    root = project.repo.root
    started = start(project, Order("feature", idea(), yes=True))
    print(f'A tiny shop is in {root}. This is:\n\n    crewline run feature "{idea()}" --yes\n')
    print("--yes accepts the recommended answers and gives the approvals. Without it, you are asked.")
    if backend:
        print(f"The crew is your own {backend}, and its calls are billed as usual.\n")
    else:
        print("The crew is scripted, so no model is called. The engine, git and the tests are real.")
        print('Watch the task "discount": its developer claims a false "done".\n')
    try:
        drive_and_report(project, DemoView(project.journal, started, output.console()))
    finally:
        print(f"\n{report(project.view(started))}")
        print(f"To try `crewline diff` or `crewline log` on this run: cd {root}")
