"""What the steering commands and the decisions share: find the run, and say how it goes on."""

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
    """Print what was recorded, and drive the run on in the background if that was asked."""
    print(plain(said), file=file or sys.stdout, flush=True)
    view = helm.project.view(helm.view.id)
    if view.state.ended:
        return
    if view.live and view.steering.is_paused:
        line = f"The run is pausing. Once it has: crewline resume {view.id}"
    elif view.live:
        line = "The run takes it now."
    elif resume:
        detach(helm.project, view.id)
        line = f"The run goes on in the background. Follow it with: crewline log {view.id} --follow"
    else:
        line = f"Go on with: crewline resume {view.id}"
    print(line, file=file or sys.stdout)
