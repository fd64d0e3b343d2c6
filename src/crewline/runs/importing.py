"""Brings the coding tools' files under a path into the project's .ai/."""

import os
from pathlib import Path

from crewline.model.errors import BadInput
from crewline.sync.importing.places import find
from crewline.sync.importing.reading import Reader
from crewline.sync.importing.writing import Outcome, Writer


def import_files(root: Path, given: Path | None) -> Outcome:
    path = Path(os.path.abspath(given or root))  # noqa: PTH100 (a link keeps the name that says what it is)
    if not path.exists():
        raise BadInput("no such file or folder.", given)
    writer = Writer(root)
    reader = Reader(root, path if path.is_dir() else path.resolve().parent)
    found = list(reader.read(find(path, root)))
    if not found and given is not None:
        nothing = f"{given}: no agent, mode, command, skill, rule or MCP server was found there."
        raise BadInput("\n".join(reader.failures) or nothing)
    outcome = writer.add(found)
    outcome.failures = reader.failures
    return outcome
