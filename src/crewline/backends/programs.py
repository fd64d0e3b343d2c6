"""Finds the program that a backend starts, and builds its arguments."""

import os
import shlex
import shutil
import site
import sys
from collections.abc import Mapping
from pathlib import Path

from crewline.model.base import Command
from crewline.model.errors import BadInput

_LONGEST_ARGUMENT = 100_000


def locate(run: Command, env: Mapping[str, str]) -> list[str]:
    """Argv with the program's full path, which Windows needs to start a `.cmd` file."""
    program, *arguments = _words(run, env) or [""]
    return [_which(program, env) or program, *arguments]


def require(run: Command, env: Mapping[str, str], remedy: str) -> None:
    """Raise `BadInput`, ending in `remedy`, if the command's program is not installed."""
    program, *_ = _words(run, env) or [""]
    # A relative path is looked up in the workspace, which does not exist yet.
    in_workspace = Path(program).name != program and not Path(program).is_absolute()
    if not in_workspace and not _which(program, env):
        raise BadInput(f'The agent "{program}" was not found, or can\'t be run. {remedy}')


def own_program(module: str) -> list[str]:
    """The command that runs one of this package's modules."""
    # Nothing may be imported from the workspace. -I ensures that, but also hides a `pip install --user`.
    isolated = "-EP" if site.getusersitepackages() in sys.path else "-I"
    return [sys.executable, isolated, "-m", f"crewline.backends.{module}"]


def path_argument(file: Path, workspace: Path) -> str:
    """The path relative to the workspace. A home folder may contain a space, which cmd.exe would misread."""
    try:
        return os.path.relpath(file.resolve(), workspace.resolve())
    except ValueError:  # On another drive.
        return str(file)


def prompt_file(prompt: str, out: Path) -> Path:
    file = out / "prompt.md"
    file.write_bytes(prompt.encode(errors="replace"))
    return file


def prompt_argument(prompt: str, out: Path) -> str:
    """The prompt as an argument, for a watched call whose stdin is the terminal. If too long, its file."""
    fits = len(prompt.encode(errors="replace")) < _LONGEST_ARGUMENT
    return prompt if fits else str(prompt_file(prompt, out))


def _words(run: Command, env: Mapping[str, str]) -> list[str]:
    if not isinstance(run, str):
        return run
    if _which(run, env):  # A path with a space in it.
        return [run]
    try:
        return [word.strip('"') for word in shlex.split(run, posix=os.name != "nt")]
    except ValueError:
        return [run]


def _which(program: str, env: Mapping[str, str]) -> str | None:
    return shutil.which(program, path=env.get("PATH", os.defpath))
