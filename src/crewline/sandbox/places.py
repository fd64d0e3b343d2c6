"""Expands paths that start with a variable, and makes the folders that a sandbox needs."""

import contextlib
import os
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from crewline.model.base import digest
from crewline.model.errors import Fault
from crewline.process.private_folder import claim_private_folder

# The defaults of variables that may be unset.
_DEFAULTS = {
    "XDG_CACHE_HOME": "$HOME/.cache",
    "XDG_CONFIG_HOME": "$HOME/.config",
    "XDG_DATA_HOME": "$HOME/.local/share",
    "XDG_STATE_HOME": "$HOME/.local/state",
    "CARGO_HOME": "$HOME/.cargo",
    "CLAUDE_CONFIG_DIR": "$HOME/.claude",
    "CODEX_HOME": "$HOME/.codex",
    "GOPATH": "$HOME/go",
    "GRADLE_USER_HOME": "$HOME/.gradle",
}


def place(path: str, env: Mapping[str, str]) -> Path | None:
    """Expand a path that starts with a variable. None if that has no absolute value and no default."""
    variable, _, rest = path[1:].partition("/")
    if (value := env.get(variable)) and (found := _under(value, rest)):
        return found
    return place(f"{_DEFAULTS[variable]}/{rest}", env) if variable in _DEFAULTS else None


@lru_cache(maxsize=512)  # every command expands the same hundred paths
def _under(value: str, rest: str) -> Path | None:
    top = Path(value.removeprefix("unix://").split(os.pathsep)[0])
    return top / rest if top.is_absolute() else None


def short_path(owner: Path) -> Path:
    """A path for the job whose folder is `owner`, short enough to contain a Unix socket."""
    return Path("/tmp").resolve() / f"crewline-of-{os.getuid()}" / digest(str(owner), length=12)


def short_folder(owner: Path) -> Path:
    """Make the folder at `short_path`, where no other user can reach it."""
    folder = short_path(owner)
    if not claim_private_folder(folder.parent):
        raise Fault(f"{folder.parent} is not a private folder that you own. Remove it, and try again.")
    folder.mkdir(exist_ok=True)
    return folder


def make_folder(folder: Path) -> None:
    """Make the folder if that is possible. The home folder may be read-only."""
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
