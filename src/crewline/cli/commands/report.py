from crewline.cli.options import LatestRun


def report(run: LatestRun = None) -> None:
    """Print a run's report in Markdown: warnings, criteria with their evidence, and cost."""
    from crewline.reports import markdown
    from crewline.runs.project import Project

    print(markdown.report(Project.at().view(run)), end="")
