"""Finds the program that a backend starts, and words its arguments."""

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
    program, *_ = _words(run, env) or [""]
    # A relative path is looked up in the workspace, which does not exist yet.
    in_workspace = Path(program).name != program and not Path(program).is_absolute()
    if not in_workspace and not _which(program, env):
        raise BadInput(f'The agent "{program}" was not found, or can\'t be run. {remedy}')


def own_program(module: str) -> list[str]:
    # Nothing may be imported from the workspace. -I would also lose a `pip install --user`.
    isolated = "-EP" if site.getusersitepackages() in sys.path else "-I"
    return [sys.executable, isolated, "-m", f"crewline.backends.{module}"]


def path_argument(file: Path, workspace: Path) -> str:
    """Relative, to leave out a home folder with a space: cmd.exe misreads a second quoted word."""
    try:
        return os.path.relpath(file.resolve(), workspace.resolve())
    except ValueError:  # On another drive.
        return str(file)


def prompt_file(prompt: str, out: Path) -> Path:
    (file := out / "prompt.md").write_bytes(prompt.encode(errors="replace"))
    return file


def prompt_argument(prompt: str, out: Path) -> str:
    """For an interactive screen, whose stdin is the terminal. A long one is named by its file."""
    return (
        prompt if len(prompt.encode(errors="replace")) < _LONGEST_ARGUMENT else str(prompt_file(prompt, out))
    )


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
