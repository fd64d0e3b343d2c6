"""Starts a gate in its `dir`."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from crewline.model.base import Command
from crewline.model.packages import NO_FOLDER, up_to_top
from crewline.model.settings import Gate


def command_in_folder(gate: Gate) -> Command:
    if not gate.dir:
        return gate.run
    enter = f"cd {shlex.quote(f'./{gate.dir}')} || exit"
    if isinstance(gate.run, str):
        return f"{enter}; {gate.run}"
    return ["/bin/sh", "-c", f'{enter}; exec "$@"', "sh", *gate.run]


def lacks_folder(gate: Gate, work: Path) -> str | None:
    """Why it can't start. A link may lead out of the workspace, to files that are not the commit's."""
    folder = work / (gate.dir or "")
    if os.path.isdir(folder) and folder.resolve().is_relative_to(work.resolve()):  # noqa: PTH112
        return None
    return (
        f"The gate's dir, {gate.dir}, {NO_FOLDER}. "
        "If it has moved or is meant to go, change the gate in .ai/crewline.yaml.\n"
    )


def folder_variables(gate: Gate, work: Path, env: Mapping[str, str]) -> dict[str, str]:
    """The folder's own programs come first, then those of the folders above it."""
    folders = [work / each for each in up_to_top(gate.dir) if each]
    if not folders:
        return {}
    programs = [str(folder / each) for folder in folders for each in (".venv/bin", "node_modules/.bin")]
    found = {"PATH": os.pathsep.join([*programs, env["PATH"]])}
    venvs = [folder / ".venv" for folder in folders if os.access(folder / ".venv", os.X_OK)]
    return found | ({"VIRTUAL_ENV": str(venvs[0])} if venvs else {})
