"""Tells whether this process was started by an agent or a gate of some run."""

import contextlib
import os
from pathlib import Path

import psutil

from crewline.git.state_folder import home, usual_home
from crewline.process.keeper import TAG


def is_inside_a_run() -> bool:
    """Looks at the environment, the folder and the parent processes.

    The environment is not enough, since MCP clients start their servers with an empty one.
    """
    if TAG in os.environ or any(map(Path.cwd().resolve().is_relative_to, (home(), usual_home()))):
        return True
    for ancestor in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            if TAG in ancestor.environ():
                return True
    return False
