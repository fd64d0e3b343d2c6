"""Writes MCP servers into a coding tool's settings, without their secrets."""

import re
from collections.abc import Callable, Generator, Iterator
from itertools import pairwise
from urllib.parse import parse_qsl

from pydantic import JsonValue

from crewline.model.secrets import is_secret_name, mask
from crewline.model.settings import McpServer
from crewline.sync.jsonc import JsonMembers
from crewline.sync.kit import Kit
from crewline.sync.outputs import Entries, Loss, Output

VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)\}")
_CREDENTIAL = re.compile(r"://[^/\s@]*:(?!\$\{)[^/\s@]+@|\bbearer (?!\$\{)\S", re.IGNORECASE)


def without_secrets(kit: Kit, variable: str) -> Generator[Loss, None, dict[str, McpServer]]:
    """Returns the servers that can be written, and yields the losses.

    A secret in `env` becomes a reference to the variable of that name. A server with a secret in its `run` or
    `url` is left out. `variable` is the tool's syntax for a reference, such as `${env:NAME}`.
    """

    def in_tool_syntax(text: str) -> str:
        return VARIABLE.sub(lambda found: variable.replace("NAME", found[1]), text)

    servers = {}
    for name, server in kit.servers.items():
        if _contains_secret(server.run or [server.url or ""]):
            yield Loss(
                "an MCP server with a secret in its `run` or `url` is left out. "
                "Write ${NAME} there, and set that variable",
                name,
            )
            continue
        env = {}
        for key, value in server.env.items():
            if not VARIABLE.fullmatch(value) and _contains_secret([f"{key}={value}"]):
                yield Loss("an MCP server's secret is not written. Set the variable in your environment", key)
                value = f"${{{key}}}"
            env[key] = in_tool_syntax(value)
        run = server.run and [in_tool_syntax(word) for word in server.run]
        servers[name] = McpServer(run=run, url=server.url and in_tool_syntax(server.url), env=env)
    return servers


def _contains_secret(words: list[str]) -> bool:
    pairs = [(flag, value) for flag, value in pairwise(words) if flag.startswith("-") and value[:1] != "-"]
    for word in words:
        pairs += [*parse_qsl(word.partition("?")[2]), *re.findall(r"^([\w-]+)(?:=|: )(.+)", word, re.DOTALL)]
    return any(mask(word) != word or _CREDENTIAL.search(word) for word in words) or any(
        is_secret_name(key.strip("-").replace("-", "_")) and not VARIABLE.search(value)
        for key, value in pairs
    )


def program(server: McpServer) -> dict[str, JsonValue]:
    """The usual JSON form of a server that is started as a program."""
    command, *args = server.run or []
    return {"command": command, "args": [*args], **({"env": {**server.env}} if server.env else {})}


def in_json(
    kit: Kit, path: str, variable: str, entry: Callable[[McpServer], JsonValue], key: str = "mcpServers"
) -> Iterator[Output]:
    """The servers as entries under `key` in the JSON file at `path`. `entry` gives each server's form."""
    servers = yield from without_secrets(kit, variable)
    yield Entries(path, JsonMembers(key), {name: entry(server) for name, server in servers.items()})


def typed(kind: str) -> Callable[[McpServer], JsonValue]:
    """The most common form of an entry. `kind` is the tool's `type` for an HTTP server."""
    return lambda server: program(server) if server.run else {"type": kind, "url": server.url}
