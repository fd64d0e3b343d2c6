"""What steering commands and decisions share: find the run, and say how it continues."""

import sys
from typing import TextIO

from crewline.model.text import plain
from crewline.runs.detach import detach
from crewline.runs.project import Project
from crewline.runs.steering.record import Helm


def helm_of(run: str | None) -> Helm:
    project = Project.at()
    return Helm(project, project.view(run))


def finish(helm: Helm, said: str, resume: bool, file: TextIO | None = None) -> None:
    """Print what was recorded and what happens next. With `resume`, continue the run in the background."""
    print(plain(said), file=file or sys.stdout, flush=True)
    view = helm.project.view(helm.view.id)
    if view.state.ended:
        return
    if view.live and view.steering.is_paused:
        line = f"The run is pausing. When it has stopped, continue with: crewline resume {view.id}"
    elif view.live:
        line = "The run is active and takes it now."
    elif resume:
        detach(helm.project, view.id)
        line = f"The run continues in the background. Follow it with: crewline log {view.id} --follow"
    else:
        line = f"Continue with: crewline resume {view.id}"
    print(line, file=file or sys.stdout)
