"""A cheap way for the board to notice that some run has changed."""

from dataclasses import dataclass

from crewline.runs.project import Project

_WATCHED_RUNS = 10


@dataclass(frozen=True)
class Beat:
    """Two beats differ if any run has changed between them."""

    recent_events: list[tuple[str, int, int]]
    live_runs: list[str]
    """Needed beside the events, since a driver that is killed records nothing."""


def pulse(project: Project) -> Beat:
    recent = project.journal.recent() if project.has_journal else []
    return Beat(recent, [run for run, *_ in recent[:_WATCHED_RUNS] if project.is_live(run)])
