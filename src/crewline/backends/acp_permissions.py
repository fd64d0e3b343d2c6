"""Decides whether a call's grant allows a tool call that an ACP agent asks to make."""

import re
import shlex
from collections.abc import Collection
from pathlib import Path

from crewline.backends.grants import WEB, Grant
from crewline.backends.loose_json import LooseJson

EDITING_KINDS = ("edit", "delete", "move")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
# Each could start another program, or name a file to write.
_UNSAFE_CHARACTER = re.compile(r"[`$<>&()\\]")


def allows(granted: Grant, call: LooseJson, workspace: Path, servers: Collection[str]) -> bool:
    if server := _mcp_server(call):
        return server in servers
    kind = call["kind"].text
    is_restricted = granted.commands is not None
    paths = [each["path"].text for each in (*call["locations"].items, *call["content"].items)]
    places = [(workspace / path).resolve() for path in paths if path]
    inside = all(place.is_relative_to(workspace) for place in places)
    if kind in EDITING_KINDS:
        # Git's settings can name a program to run.
        touches_git = any(place.is_relative_to(workspace / ".git") for place in places)
        safe = bool(places) and inside and not touches_git
        return granted.writes and (safe or not is_restricted)
    if kind in ("read", "search", "think"):
        return inside or not is_restricted
    if kind == "fetch":
        return any(tool in granted.tools for tool in WEB)
    if kind == "execute":
        return granted.commands is None or _is_allowed_command(_command(call), granted.commands)
    # After a switch of mode, the agent might stop asking.
    return kind != "switch_mode" and granted.writes and not is_restricted


def _mcp_server(call: LooseJson) -> str:
    """The MCP server that a tool belongs to. ACP has no field for it, so read Gemini's or Claude's label."""
    if named := call["_meta"]["gemini-cli"]["mcp"]["server_name"].text:
        return named
    titled = re.match(r"mcp__(.+?)__", call["title"].text) if call["kind"].text in ("other", "") else None
    return titled[1] if titled else ""


def _command(call: LooseJson) -> str:
    given = call["rawInput"]["command"]
    return (given.text or shlex.join(word.text for word in given.items) or call["title"].text).strip()


def _is_allowed_command(command: str, starts: Collection[str]) -> bool:
    def known(part: str) -> bool:
        return part in starts or (
            not _UNSAFE_CHARACTER.search(part.removesuffix(" 2>&1"))
            and any(part.startswith(f"{start} ") for start in starts)
        )

    return command in starts or all(known(part.strip()) for part in _SEPARATOR.split(command))
