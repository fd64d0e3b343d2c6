"""A role's MCP servers, in each CLI's terms."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from crewline.model.settings import McpServer


def in_tool_names(server: str) -> str:
    """How claude and opencode spell a server's name in those of its tools."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", server)


def for_claude(server: McpServer) -> JsonValue:
    return _program(server) if server.run else {"type": "http", "url": server.url}


def for_opencode(server: McpServer) -> JsonValue:
    if not server.run:
        return {"type": "remote", "url": server.url, "enabled": True}
    return {"type": "local", "command": [*server.run], "environment": {**server.env}, "enabled": True}


def codex_options(servers: Mapping[str, McpServer], env: Mapping[str, str]) -> list[str]:
    """It merges these with the user's own servers, so those are turned off by name."""
    table: dict[str, JsonValue] = {name: {"enabled": False} for name in _codex_own(env)}
    for name, server in servers.items():
        where: dict[str, JsonValue] = _program(server) if server.run else {"url": server.url}
        table[name] = where | {"enabled": True, "required": True, "default_tools_approval_mode": "approve"}
    return ["-c", f"mcp_servers={_toml(table)}"] if table else []


def _program(server: McpServer) -> dict[str, JsonValue]:
    command, *args = server.run or []
    return {"command": command, "args": [*args], "env": {**server.env}}


def _codex_own(env: Mapping[str, str]) -> list[str]:
    home = env.get("HOME") or env.get("USERPROFILE")
    if not (folder := env.get("CODEX_HOME") or (home and Path(home, ".codex"))):
        return []
    try:
        return list(tomllib.loads(Path(folder, "config.toml").read_text("utf-8")).get("mcp_servers", ()))
    except (OSError, ValueError, TypeError):
        return []


def _toml(value: JsonValue) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
