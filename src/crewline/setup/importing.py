"""Brings the coding tools' files under a path into the project's .ai/."""

import os
from pathlib import Path

from crewline.model.errors import BadInput
from crewline.sync import manifest
from crewline.sync.importing.items import Found, Server, Skipped
from crewline.sync.importing.places import find
from crewline.sync.importing.reading import GENERATED, Reader
from crewline.sync.importing.writing import Imported, Writer


def import_files(root: Path, given: Path | None) -> Imported:
    path = Path(os.path.abspath(given or root))  # noqa: PTH100 (a link keeps the name that says what it is)
    if not path.exists():
        raise BadInput("no such file or folder.", given)
    writer = Writer(root)
    reader = Reader(root, path if path.is_dir() else path.resolve().parent)
    found = list(reader.read(find(path, root)))
    if not found and given is not None:
        nothing = f"{given}: no agent, mode, command, skill, rule or MCP server was found there."
        raise BadInput("\n".join(reader.failures) or nothing)
    outcome = writer.add(_skip_synced(found, root))
    outcome.failures = reader.failures
    return outcome


def _skip_synced(found: list[Found], root: Path) -> list[Found]:
    """Skip the MCP servers that `sync` wrote. Only its manifest knows them, since JSON can't bear a mark."""
    file = root / manifest.PATH
    synced = manifest.Manifest.parse(file.read_text("utf-8", "replace") if file.is_file() else None).entries
    return [
        Skipped(each.origin, GENERATED)
        if isinstance(each, Server) and each.name in synced.get(each.origin, ())
        else each
        for each in found
    ]
