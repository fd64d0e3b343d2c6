"""Judges an ACP agent's tool call by a grant."""

import re
import shlex
from collections.abc import Collection
from pathlib import Path

from crewline.backends.events import LooseJson
from crewline.backends.grants import WEB, Grant

CHANGING = ("edit", "delete", "move")
_JOINT = re.compile(r"&&|\|\||[;|\n]")
# Each could start another program, or name a file to write.
_UNSAFE = re.compile(r"[`$<>&()\\]")


def allows(granted: Grant, call: LooseJson, workspace: Path, servers: Collection[str]) -> bool:
    if server := _server(call):
        return server in servers
    kind = call["kind"].text
    confined = granted.commands is not None
    paths = [each["path"].text for each in (*call["locations"].items, *call["content"].items)]
    places = [(workspace / path).resolve() for path in paths if path]
    inside = all(place.is_relative_to(workspace) for place in places)
    if kind in CHANGING:
        # Git's settings can name a program to run.
        safe = (
            bool(places) and inside and not any(place.is_relative_to(workspace / ".git") for place in places)
        )
        return granted.writes and (safe or not confined)
    if kind in ("read", "search", "think"):
        return inside or not confined
    if kind == "fetch":
        return any(tool in granted.tools for tool in WEB)
    if kind == "execute":
        return granted.commands is None or _runs(_command(call), granted.commands)
    # In another mode it might stop asking.
    return kind != "switch_mode" and granted.writes and not confined


def _server(call: LooseJson) -> str:
    """The protocol has no field for it. These are Gemini CLI's, and Claude Code's way to name the tool."""
    if named := call["_meta"]["gemini-cli"]["mcp"]["server_name"].text:
        return named
    titled = re.match(r"mcp__(.+?)__", call["title"].text) if call["kind"].text in ("other", "") else None
    return titled[1] if titled else ""


def _command(call: LooseJson) -> str:
    given = call["rawInput"]["command"]
    return (given.text or shlex.join(word.text for word in given.items) or call["title"].text).strip()


def _runs(command: str, starts: Collection[str]) -> bool:
    def known(part: str) -> bool:
        return part in starts or (
            not _UNSAFE.search(part.removesuffix(" 2>&1"))
            and any(part.startswith(f"{start} ") for start in starts)
        )

    return command in starts or all(known(part.strip()) for part in _JOINT.split(command))
