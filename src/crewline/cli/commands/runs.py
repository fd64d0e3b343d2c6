from crewline.cli.options import Json


def runs(as_json: Json = False) -> None:
    """List this repository's runs, newest first.

    \b
    Example:
      crewline runs
    """
    from datetime import datetime

    from crewline.cli import output
    from crewline.cli.tables import print_table
    from crewline.model.text import headline
    from crewline.reports.document import run_document
    from crewline.reports.wording import money
    from crewline.runs.project import Project

    project = Project.at()
    views = [project.view(run) for run in project.runs()]
    if as_json:
        output.print_json([run_document(view) for view in views])
    elif not views:
        print("There is no run in this repository yet. Start one with `crewline run`.")
    else:
        rows = (
            (
                view.id,
                f"{datetime.fromtimestamp(view.started_at):%Y-%m-%d %H:%M}",
                output.state(view.state),
                money(view.cost_usd),
                headline(f"{view.started.workflow} {view.started.input}", 70),
            )
            for view in views
        )
        print_table(output.console(), ("run", "started", "state", "cost", "workflow"), rows)
