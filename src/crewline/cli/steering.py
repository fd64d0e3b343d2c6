"""What steering commands and decisions share: find the run, and say how it continues."""

import sys
from collections.abc import Sequence
from typing import TextIO

from crewline.model.text import plain, some
from crewline.runs.detach import detach
from crewline.runs.project import Project
from crewline.runs.steering.record import Helm


def helm_of(run: str | None) -> Helm:
    project = Project.at()
    return Helm(project, project.view(run))


def finish(
    helm: Helm, said: str, resume: bool, file: TextIO | None = None, unused_edits: Sequence[str] = ()
) -> None:
    """Print what was recorded and what happens next. With `resume`, continue the run in the background.

    `unused_edits` names what differs between `.ai/` and the run's copy of it.
    """
    print(plain(said), file=file or sys.stdout, flush=True)
    view = helm.project.view(helm.view.id)
    if view.state.ended:
        return
    is_live = view.live
    goes_on = not view.steering.is_paused if is_live else resume
    command = f"crewline resume {view.id}" + " --current-crew" * bool(unused_edits)
    if not goes_on:
        lines = ["The run is pausing. " * is_live + f"Continue with: {command}"]
    elif is_live:
        lines = ["The run is active and takes it now."]
    else:
        detach(helm.project, view.id)
        lines = [f"The run continues in the background. Follow it with: crewline log {view.id} --follow"]
    if unused_edits:
        lines.insert(0, f"The run does not have your edits to .ai/ yet: {plain(some([*unused_edits]))}.")
        if goes_on:
            lines.append(f"To give it the edits: crewline pause {view.id} && {command}")
            lines.append("If the work is stuck again by then, retry it once more.")
    print(*lines, sep="\n", file=file or sys.stdout)
