"""MCP servers for a tool's settings. A secret becomes the name of a variable, or keeps its server out."""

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
    """`variable` is how the tool names one, with NAME in it."""

    def spelt(text: str) -> str:
        return VARIABLE.sub(lambda found: variable.replace("NAME", found[1]), text)

    servers = {}
    for name, server in kit.servers.items():
        if _holds_secret(server.run or [server.url or ""]):
            yield Loss("an MCP server with a secret in its `run` or `url` is left out", name)
            continue
        env = {}
        for key, value in server.env.items():
            if not VARIABLE.fullmatch(value) and _holds_secret([f"{key}={value}"]):
                yield Loss("an MCP server's secret is not written, so set it in your environment", key)
                value = f"${{{key}}}"
            env[key] = spelt(value)
        run = server.run and [spelt(word) for word in server.run]
        servers[name] = McpServer(run=run, url=server.url and spelt(server.url), env=env)
    return servers


def _holds_secret(words: list[str]) -> bool:
    pairs = [(flag, value) for flag, value in pairwise(words) if flag.startswith("-") and value[:1] != "-"]
    for word in words:
        pairs += [*parse_qsl(word.partition("?")[2]), *re.findall(r"^([\w-]+)(?:=|: )(.+)", word, re.DOTALL)]
    return any(mask(word) != word or _CREDENTIAL.search(word) for word in words) or any(
        is_secret_name(key.strip("-").replace("-", "_")) and not VARIABLE.search(value)
        for key, value in pairs
    )


def program(server: McpServer) -> dict[str, JsonValue]:
    command, *args = server.run or []
    return {"command": command, "args": [*args], **({"env": {**server.env}} if server.env else {})}


def in_json(
    kit: Kit, path: str, variable: str, entry: Callable[[McpServer], JsonValue], key: str = "mcpServers"
) -> Iterator[Output]:
    servers = yield from without_secrets(kit, variable)
    yield Entries(path, JsonMembers(key), {name: entry(server) for name, server in servers.items()})


def typed(kind: str) -> Callable[[McpServer], JsonValue]:
    """The commonest shape. `kind` is the tool's word for HTTP."""
    return lambda server: program(server) if server.run else {"type": kind, "url": server.url}
