"""What a command needs to know or do before it drives a run. This does not import the engine."""

import json
from typing import Any

from crewline.model.events import RunStarted
from crewline.process.children import start_keepers
from crewline.runs.project import Project


def is_watched(project: Project, run: str) -> bool:
    """Whether the run was started with `--watch`, so that an agent may take over the terminal."""
    return bool(_frozen(project, run).get("watch"))


def warm_up(project: Project, run: str) -> None:
    """Start the keepers of a new run's first jobs, so that they get ready while the engine is imported."""
    if not project.is_shared:
        frozen = _frozen(project, run)
        tasks = sum(not task["done"] for listed in frozen["tasks"].values() for task in listed)
        start_keepers(min(frozen["crew"]["settings"]["parallel"], max(tasks, 1)))


def _frozen(project: Project, run: str) -> Any:
    started = project.journal.read(run)[0].event
    assert isinstance(started, RunStarted)
    return json.loads(project.journal.get(started.frozen))
