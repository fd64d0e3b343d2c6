"""Rewrites the paths and commands in a package's own `.ai/`, so that they start from the repository's top.

Each key that a package states replaces the top's, except the lists of files, which it adds to. What it
inherits still runs at the top.
"""

import glob
import posixpath
import re
import shlex
from collections.abc import Iterable

from crewline.model.base import Command
from crewline.model.packages import from_top
from crewline.model.settings import Gate, Settings
from crewline.model.text import typed

_ADDED_GLOBS = ("protect", "test_files", "harness_files")


def settings_from_top(own: Settings, package: str, below: Settings) -> Settings:
    """A package's settings, with paths from the top. `below` is what the lower layers state."""
    stated = own.model_fields_set
    changes: dict[str, object] = {
        key: [*getattr(below, key), *globs_from_top(getattr(own, key), package)]
        for key in stated.intersection(_ADDED_GLOBS)
    }
    if "carry" in stated:
        changes["carry"] = [*below.carry, *(from_top(glob.escape(package), each) for each in own.carry)]
    if own.setup:
        changes["setup"] = _in_folder(own.setup, package)
    if "gates" in stated:
        changes["gates"] = [_gate_from_top(gate, package) for gate in own.gates]
        changes["hidden_tests"] = (
            None  # the top's hidden tests belong to the top's gates, which these replace
        )
    if folder := own.hidden_tests:
        changes["hidden_tests"] = folder if folder.startswith("~") else from_top(package, folder)
    return own.model_copy(update=changes)


def globs_from_top(globs: Iterable[str], package: str) -> list[str]:
    """A package's globs, from the top. They are read like a .gitignore in the package, and may use `..`."""
    folder, found = re.sub(r"([\\*?\[])", r"\\\1", package), []
    for each in filter(str.strip, globs):
        sign, pattern = "!" * each.startswith("!"), each.removeprefix("!")
        depth = "" if "/" in pattern.rstrip("/") or pattern == "**" else "**/"
        place = posixpath.normpath(f"/{folder}/{depth}{pattern}")
        found.append(f"{sign}{place}{'/' * pattern.endswith('/')}")
    return found


def _gate_from_top(gate: Gate, package: str) -> Gate:
    folder = from_top(package, gate.dir or "")
    paths = globs_from_top(gate.paths, package)
    return gate.model_copy(update={"dir": None if folder == "." else folder, "paths": paths})


def _in_folder(setup: Command, package: str) -> str:
    """`setup`, run in the package. `setup_folder` parses this exact form."""
    return f"cd {shlex.quote(f'./{package}')} && {typed(setup)}"
