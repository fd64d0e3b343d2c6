"""Translates a role's MCP servers into each CLI's configuration."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from pydantic import JsonValue

from crewline.model.settings import McpServer


def tool_prefix(server: str) -> str:
    """A server's name as claude and opencode spell it in the names of its tools."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", server)


def for_claude(server: McpServer) -> JsonValue:
    return _program(server) if server.run else {"type": "http", "url": server.url}


def for_opencode(server: McpServer) -> JsonValue:
    if not server.run:
        return {"type": "remote", "url": server.url, "enabled": True}
    return {"type": "local", "command": [*server.run], "environment": {**server.env}, "enabled": True}


def codex_options(servers: Mapping[str, McpServer], env: Mapping[str, str]) -> list[str]:
    """The options that give codex these servers, and turn off the user's own, which it would merge in.

    A server's `env` ends up on the command line, where other users of the machine can see it.
    """
    table: dict[str, JsonValue] = {name: {"enabled": False} for name in _users_codex_servers(env)}
    for name, server in servers.items():
        where: dict[str, JsonValue] = _program(server) if server.run else {"url": server.url}
        table[name] = where | {"enabled": True, "required": True, "default_tools_approval_mode": "approve"}
    return ["-c", f"mcp_servers={_toml(table)}"] if table else []


def _program(server: McpServer) -> dict[str, JsonValue]:
    command, *args = server.run or []
    return {"command": command, "args": [*args], "env": {**server.env}}


def _users_codex_servers(env: Mapping[str, str]) -> list[str]:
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
