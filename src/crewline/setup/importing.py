"""`crewline import`: copies other coding tools' files into the project's .ai/."""

import os
from pathlib import Path

from crewline.model.errors import BadInput
from crewline.sync import manifest
from crewline.sync.importing.items import Found, Leftover, Server, Skipped
from crewline.sync.importing.places import Content
from crewline.sync.importing.reading import GENERATED, Reader
from crewline.sync.importing.references import SourceFiles
from crewline.sync.importing.survey import Survey, survey
from crewline.sync.importing.writing import Imported, Writer


def import_files(root: Path, given: Path | None) -> Imported:
    path = Path(os.path.abspath(given or root))  # noqa: PTH100 (a link keeps the name that says what it is)
    if not path.exists():
        raise BadInput("no such file or folder.", given)
    writer = Writer(root)
    files = SourceFiles(root, path if path.is_dir() else path.resolve().parent)
    listed = survey(path, root)
    reader = Reader(files, listed.places)
    found = list(reader.read())
    if given is not None and all(isinstance(each, Leftover) for each in found):
        nothing = f"{given}: no agent, mode, command, skill, rule or MCP server was found there."
        raise BadInput("\n".join(reader.failures) or nothing)
    outcome = writer.add(_skip_synced(found, root))
    outcome.failures = reader.failures
    _report_other_files(outcome, listed, files, reader.failed)
    return outcome


def _report_other_files(outcome: Imported, listed: Survey, files: SourceFiles, failed: set[str]) -> None:
    """List every file that was neither imported nor reported as skipped, so that none is lost silently."""
    reported = failed | {each.origin for each in outcome.leftovers}
    reported |= {file for each in outcome.added for file in (each.origin, *each.parts)}
    reported |= {file for each in outcome.skipped for file in (each.origin, *each.parts)}
    mode_rules = {place.path for place in listed.places if place.content is Content.MODE_RULE}
    for path, reason in listed.files.items():
        shown = files.shown(path) + ("/" if path.is_dir() else "")
        outcome.files.append(shown)
        if shown not in reported:
            outcome.skipped.append(
                Skipped(shown, "no imported mode took them" if path in mode_rules else reason)
            )
    outcome.whole = [files.shown(folder) for folder in listed.whole]


def _skip_synced(found: list[Found], root: Path) -> list[Found]:
    """Skip the MCP servers that `sync` wrote. Only its manifest knows them, since JSON has no comments."""
    file = root / manifest.PATH
    synced = manifest.Manifest.parse(file.read_text("utf-8", "replace") if file.is_file() else None).entries
    return [
        Skipped(each.origin, GENERATED)
        if isinstance(each, Server) and each.name in synced.get(each.origin, ())
        else each
        for each in found
    ]
