"""Finds a missing program that a gate names by its path."""

import os
import re

from crewline.model.jobs import GateRun
from crewline.model.settings import Gate
from crewline.model.text import typed

_NOT_FOUND = 127
_SHELL_ERROR = re.compile(
    r"(?:^|: )([^:\n]*/[^:\n]+): (?:not found|No such file or directory)$", re.MULTILINE
)
_STARTED = re.compile(r"""(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:'([^']+)'|"([^"]+)"|([^\s;&|()]+))""")


def missing_program(gate: Gate, ran: GateRun) -> str | None:
    """The path of a program that the gate could not find, if that is why it failed.

    A path relative to the top of the repository does not count, since a task may be meant to write that
    script.
    """
    if ran.exit_code != _NOT_FOUND:
        return None
    if reported := _SHELL_ERROR.findall(ran.tail):
        program = str(reported[-1])
    elif isinstance(gate.run, list) and gate.run[0] in ran.tail:
        program = gate.run[0]
    else:
        return None
    return program if program.startswith("/") or (gate.dir and "/" in program) else None


def absent_programs(gate: Gate) -> list[str]:
    """The programs that the gate starts by an absolute path, and that this machine does not have."""
    programs = ("".join(spellings) for spellings in _STARTED.findall(typed(gate.run)))
    return [each for each in programs if each.startswith("/") and not os.access(each, os.X_OK)]
