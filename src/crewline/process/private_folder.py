"""A folder of the user's own, in a place where every user may write."""

import os
import stat
from pathlib import Path


def claim_private_folder(folder: Path) -> bool:
    """Create the folder if it is missing. False if it is a link, is another user's, or is open to others."""
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077
