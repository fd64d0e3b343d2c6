"""Starts a gate in its `dir`."""

import os
import shlex
from pathlib import Path

from crewline.model.base import Command
from crewline.model.packages import NO_FOLDER
from crewline.model.settings import Gate


def command_in_folder(gate: Gate) -> Command:
    if not gate.dir:
        return gate.run
    enter = f"cd {shlex.quote(f'./{gate.dir}')} || exit"
    if isinstance(gate.run, str):
        return f"{enter}; {gate.run}"
    return ["/bin/sh", "-c", f'{enter}; exec "$@"', "sh", *gate.run]


def folder_problem(gate: Gate, work: Path) -> str | None:
    """Say why the gate can't start in its `dir`, or give None if it can.

    A link that leads out of the workspace is refused, since the files there are not the commit's.
    """
    folder = work / (gate.dir or "")
    if os.path.isdir(folder) and folder.resolve().is_relative_to(work.resolve()):  # noqa: PTH112
        return None
    return (
        f"The gate's dir, {gate.dir}, {NO_FOLDER}. "
        "If the folder was moved or removed on purpose, change the gate in .ai/crewline.yaml.\n"
    )
