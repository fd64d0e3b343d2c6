"""Finds a missing program that a gate names by its path."""

import os
import re

from crewline.model.jobs import GateRun
from crewline.model.settings import Gate
from crewline.model.text import typed

_NOT_FOUND = 127
_SHELL_SAYS = re.compile(r"(?:^|: )([^:\n]*/[^:\n]+): (?:not found|No such file or directory)$", re.MULTILINE)
_STARTED = re.compile(r"""(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:'([^']+)'|"([^"]+)"|([^\s;&|()]+))""")


def missing_program(gate: Gate, ran: GateRun) -> str | None:
    """A script that is named from the top of the repository is left out, since a task may be to write it."""
    if ran.exit_code != _NOT_FOUND:
        return None
    if said := _SHELL_SAYS.findall(ran.tail):
        program = str(said[-1])
    elif isinstance(gate.run, list) and gate.run[0] in ran.tail:
        program = gate.run[0]
    else:
        return None
    return program if program.startswith("/") or (gate.dir and "/" in program) else None


def absent_programs(gate: Gate) -> list[str]:
    """Those with an absolute path that this machine lacks now."""
    programs = ("".join(spellings) for spellings in _STARTED.findall(typed(gate.run)))
    return [each for each in programs if each.startswith("/") and not os.access(each, os.X_OK)]
