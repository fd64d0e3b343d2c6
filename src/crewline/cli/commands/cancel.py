from crewline.cli.options import LatestRun


def cancel(run: LatestRun = None) -> None:
    """End a run permanently.

    Its agents are stopped. What has landed stays on its branch, and no effect is undone. A cancelled run
    can't be resumed, so use `crewline pause` if you may want to continue.

    \b
    Example:
      crewline cancel 7f3k2
    """
    from crewline.cli import output
    from crewline.cli.summary import print_summary
    from crewline.runs.cancel import cancel as cancel_run
    from crewline.runs.project import Project

    project = Project.at()
    view = project.view(run)
    if view.state.ended:
        print(f"Run {view.id} has already ended: {view.state}.")
        return
    cancel_run(project, view.id)
    print_summary(output.console(), project, project.view(view.id))
