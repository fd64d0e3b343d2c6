"""Drives a run in a background process, which outlives this one."""

import subprocess
import sys
import time

from crewline.model.errors import CrewlineError
from crewline.model.events import DriveStarted
from crewline.runs.project import Project


def detach(project: Project, run: str) -> None:
    """Start `crewline resume` in the background, and wait until it has taken the run over."""
    view = project.view(run)
    if view.live or view.state.ended:
        return
    log = project.journal.file(run, "driver.log")
    with log.open("wb") as output:
        driver = subprocess.Popen(
            [sys.executable, "-P", "-m", "crewline", "resume", run],  # -P: never import from the checkout
            cwd=project.repo.root,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    while True:
        gone = driver.poll() is not None
        if any(isinstance(logged.event, DriveStarted) for logged in view.refresh()):
            return
        if gone:
            raise CrewlineError(log.read_text(errors="replace").strip())
        time.sleep(0.05)
