"""Tells whether this process was started by an agent or a gate of some run."""

import contextlib
import os
from pathlib import Path

import platformdirs
import psutil

from crewline.process.keeper import TAG


def is_inside_a_run() -> bool:
    """MCP clients hand their servers a bare environment, so the folder and the ancestors count too."""
    if TAG in os.environ or Path.cwd().resolve().is_relative_to(
        platformdirs.user_state_path("crewline").resolve()
    ):
        return True
    for ancestor in psutil.Process().parents():
        with contextlib.suppress(psutil.Error):
            if TAG in ancestor.environ():
                return True
    return False
