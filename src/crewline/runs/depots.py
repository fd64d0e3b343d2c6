"""Where on the remote the commits of a shared run are."""

import json

from crewline.model.events import RunStarted
from crewline.runs.project import Project
from crewline.workspace.depot import Depot


def depot_of(project: Project, run: str, started: RunStarted) -> tuple[Depot, str]:
    """Also gives the remote's ref for the run's branch."""
    frozen = json.loads(project.journal.get(started.frozen))
    depot = Depot(project.repo, frozen["crew"]["settings"]["forge"]["remote"], run)
    # A forge's copy of the branch gets only a head that has passed, and may hold commits of others.
    return depot, f"{depot.folder}/head" if frozen["target"] else f"refs/heads/{started.branch}"
