"""Chooses the state folder, where a repository's workspaces and jobs are kept.

Its path has no space, since many Makefiles and scripts break on one. It stays the same when the repository is
renamed or moved, but a copy of the repository gets its own.
"""

import contextlib
import json
import os
import re
from pathlib import Path

import platformdirs

from crewline.model.base import digest
from crewline.model.errors import Fault
from crewline.process.private_folder import claim_private_folder

_NOTE = "crewline/state.json"
_MOVED = "moved"
"""Marks a folder whose repository has left the path that the folder is named after."""
_UNFINISHED = ("jobs/*/*", "taken/*/*", "workspaces/*/lease.json")


def usual_home() -> Path:
    """The system's usual place for crewline's state. On macOS its path contains a space."""
    return platformdirs.user_state_path("crewline").resolve()


def home() -> Path:
    """The parent of all state folders. It is the first of three places whose path has no space."""
    if not _has_space(usual := usual_home()) or os.name == "nt":
        return usual
    if not _has_space(in_home := (Path.home() / ".local" / "state" / "crewline").resolve()):
        return in_home
    shared = Path("/var/tmp").resolve() / f"crewline-{os.getuid()}"
    if not claim_private_folder(shared):
        raise Fault(
            f"crewline can't keep its workspaces in {shared}, since that is not yours alone. "
            "Set XDG_STATE_HOME to a folder of your own with no space in its path."
        )
    return shared


def state_folder(common_dir: Path) -> Path:
    top = home()
    name = _noted_name(common_dir) or _new_name(top, common_dir)
    # Earlier releases used the usual home even with a space in its path. While unfinished jobs or taken
    # folders are left there, it stays in use: until their runs end and `crewline clean` removes them.
    earlier = usual_home() / name
    if earlier.parent != top and not (top / name).exists() and _has_unfinished(earlier):
        return earlier
    return top / name


def remember(common_dir: Path, state: Path) -> None:
    """Record the state folder's name in the repository, so that it is found again after a rename."""
    note = {"folder": state.name, "git_dir": str(common_dir)}
    if _note(common_dir) == note:
        return
    with contextlib.suppress(OSError):  # a full disk is reported later, by whatever needs the room
        if _noted_name(common_dir):
            (state / _MOVED).touch()
        draft = common_dir / f"{_NOTE}.{os.getpid()}"
        draft.write_text(json.dumps(note))
        draft.replace(common_dir / _NOTE)


def has_moved(common_dir: Path) -> bool:
    """Whether the repository is in another place than when it was last remembered."""
    return _note(common_dir).get("git_dir", str(common_dir)) != str(common_dir)


def _note(common_dir: Path) -> dict[str, str]:
    try:
        return dict(json.loads((common_dir / _NOTE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _noted_name(common_dir: Path) -> str | None:
    """The recorded name of the state folder. None if there is none, or if this repository is a copy."""
    note = _note(common_dir)
    if not re.fullmatch(r"\w+", note.get("folder", "")):
        return None
    was_at = Path(note.get("git_dir", ""))
    is_copy = was_at != common_dir and _note(was_at) == note
    return None if is_copy else note["folder"]


def _new_name(top: Path, common_dir: Path) -> str:
    """A name from the repository's path, skipping any that a moved repository still uses."""
    name = digest(str(common_dir), length=12)
    while (top / name / _MOVED).exists():
        name = digest(name, length=12)
    return name


def _has_unfinished(state: Path) -> bool:
    return any(any(state.glob(pattern)) for pattern in _UNFINISHED)


def _has_space(path: Path) -> bool:
    return bool(re.search(r"\s", str(path)))
