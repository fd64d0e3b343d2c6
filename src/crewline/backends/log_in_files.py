"""Copies a log-in that a sandboxed CLI has saved back to the user's own file."""

import contextlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.cli_folders import CLI_FOLDERS

_MAX_BYTES = 1_000_000


def copy_back(env: Mapping[str, str], job_folder: Path) -> None:
    """Gemini CLI replaces the stand-in's link with a new log-in file, and so do older releases of claude."""
    for new, old in _saved_log_ins(env, job_folder):
        with contextlib.suppress(OSError, ValueError, RecursionError):
            if new.stat().st_size < _MAX_BYTES and _is_newer(content := new.read_bytes(), new, old):
                _save_privately(old.resolve(), content)


def _saved_log_ins(env: Mapping[str, str], job_folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each log-in file that a call has saved in a stand-in folder, paired with the user's own file."""
    for name, layout in CLI_FOLDERS.items():
        new = job_folder / name / "home" / layout.subfolder / layout.log_in
        if not (os.access(new, os.R_OK) and new.is_file()):
            continue
        # An agent could put a link anywhere on that path.
        has_no_link = new.resolve() == job_folder.resolve() / new.relative_to(job_folder)
        if has_no_link and (real := layout.users_folder(env)):
            yield new, real / layout.log_in


def _is_newer(content: bytes, new: Path, old: Path) -> bool:
    """Whether `content` should replace the user's file. An empty or older log-in never does.

    A missing `old` raises, so a user who has logged out stays logged out.
    """
    document, current = json.loads(content), old.read_bytes()
    try:
        known = _rank(json.loads(current))
    except ValueError:
        known = _rank(None)
    is_newer = (_rank(document), new.stat().st_mtime) >= (known, old.stat().st_mtime)
    return bool(document) and content != current and is_newer


def _rank(document: JsonValue) -> tuple[bool, bool, float]:
    """A sort key for log-ins: whether it can be renewed, whether it has any secret, and its time stamp."""
    if isinstance(document, dict):  # claude keeps MCP servers' tokens in the same file
        document = document.get("claudeAiOauth") or {**document, "mcpOAuth": None}
    fields = {name.lower().replace("_", ""): value for name, value in _leaf_fields(document) if value}
    stamp = fields.get("expiresat") or fields.get("expirydate") or fields.get("lastrefresh")
    if isinstance(stamp, str):
        stamp = datetime.fromisoformat(stamp).timestamp()
    has_secret = any(name.endswith(("token", "key")) for name in fields)
    return "refreshtoken" in fields, has_secret, stamp if has_secret and isinstance(stamp, int | float) else 0


def _leaf_fields(document: JsonValue) -> Iterator[tuple[str, JsonValue]]:
    for name, value in document.items() if isinstance(document, dict) else ():
        yield from _leaf_fields(value) if isinstance(value, dict) else [(name, value)]


def _save_privately(file: Path, content: bytes) -> None:
    """Replace the file atomically, readable only by the user."""
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=f"{file.name}.")
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
        Path(draft).replace(file)
    finally:
        Path(draft).unlink(missing_ok=True)
