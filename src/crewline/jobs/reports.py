"""The check that every file written by a gate must pass before crewline reads it."""

import os
from pathlib import Path

LARGEST_REPORT = 200_000_000


def is_plain_file(path: Path) -> bool:
    """False for a link, which may lead to a file that the sandboxed gate could not read itself."""
    return os.access(path, os.R_OK) and path.is_file() and not path.is_symlink()
