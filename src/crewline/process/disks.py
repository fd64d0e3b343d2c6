"""Detects a full disk."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_FULL_BYTES = 1_000_000
_LOW_BYTES = 1_000_000_000
_FEWEST_FILES = 20
_NO_ROOM = re.compile(r"no space left|\bENOSPC\b|dis[kc] quota exceeded|disk is full|out of diskspace", re.I)


@dataclass(frozen=True)
class FullDisk:
    folder: Path
    free: int
    """In bytes."""

    def __str__(self) -> str:
        return (
            f"the disk that holds {self.folder} ran out of room ({self.free / 1e6:.1f} MB free). "
            "Free some space there, then resume. `crewline clean` removes idle workspaces."
        )


def full_disk(folders: Iterable[Path], output: str = "") -> FullDisk | None:
    """The fullest of these folders' disks, if it is full.

    A disk is full with under 1 MB free. It also counts as full with under 1 GB free, if `output` (from a
    failed command) says that there was no room: such a command often removes what it had written. With more
    room than that the words are ignored, since a test may print them.
    """
    fullest = min((FullDisk(folder, _free_bytes(folder)) for folder in folders), key=lambda disk: disk.free)
    is_full = fullest.free < _FULL_BYTES or (fullest.free < _LOW_BYTES and _NO_ROOM.search(output))
    return fullest if is_full else None


def _free_bytes(folder: Path) -> int:
    for place in (folder, *folder.parents):  # it may not be made yet
        with contextlib.suppress(OSError):
            if not hasattr(os, "statvfs"):
                return shutil.disk_usage(place).free
            disk = os.statvfs(place)
            if disk.f_files and disk.f_ffree < _FEWEST_FILES:
                return 0
            # Root may use the reserved blocks. Some file systems report no size at all.
            blocks = disk.f_bavail if os.geteuid() else disk.f_bfree
            return blocks * disk.f_frsize if disk.f_blocks else _LOW_BYTES
    return _LOW_BYTES
