from crewline.cli.options import Json, LatestRun


def status(run: LatestRun = None, as_json: Json = False) -> None:
    """Show what needs you, what is running and what has landed.

    Each thing that needs you comes with its cause and the command to type. Then come warnings, the tasks, and
    whether the run's branch is merged or conflicts with the branch that it started from.

    \b
    Example:
      crewline status
    """
    from crewline.cli import output
    from crewline.cli.summary import print_summary
    from crewline.reports.document import run_document
    from crewline.runs.project import Project

    project = Project.at()
    view = project.view(run)
    if as_json:
        output.print_json(run_document(view))
    else:
        print_summary(output.console(), project, view)
