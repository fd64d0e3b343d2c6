"""Finds where on the remote a run with a shared database keeps its commits."""

import json

from crewline.git.exchange import Exchange
from crewline.model.events import RunStarted
from crewline.runs.project import Project


def exchange_of(project: Project, run: str, started: RunStarted) -> tuple[Exchange, str]:
    """The run's exchange, and the remote's ref for the run's branch."""
    frozen = json.loads(project.journal.get(started.frozen))
    exchange = Exchange(project.repo, frozen["crew"]["settings"]["forge"]["remote"], run)
    # With a forge, the remote branch gets only a head that has passed its gates, and others may push to it.
    # So the workers share a separate ref.
    return exchange, f"{exchange.folder}/head" if frozen["target"] else f"refs/heads/{started.branch}"
