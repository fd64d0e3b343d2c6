"""Tells whether this process was started by an agent or a gate of some run."""

import contextlib
import os
from pathlib import Path

import psutil

from crewline.git.state_folder import home, usual_home
from crewline.process.keeper import TAG


def is_inside_a_run() -> bool:
    """MCP clients hand their servers a bare environment, so the folder and the ancestors count too."""
    if TAG in os.environ or any(map(Path.cwd().resolve().is_relative_to, (home(), usual_home()))):
        return True
    for ancestor in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            if TAG in ancestor.environ():
                return True
    return False
