"""MCP servers in any tool's terms, without their secrets."""

import re
import shlex
from collections.abc import Iterator

from crewline.crew.pages import is_true, text_of
from crewline.model import secrets
from crewline.model.settings import McpServer
from crewline.model.syntax.yamltext import Node
from crewline.sync.importing.items import Server, Skipped

_REFERENCE = re.compile(r"\$?\{(?:env|input):([\w-]+)\}|\$\{(\w+)(?::-[^}]*)?\}|^\$([A-Z_][A-Z\d_]*)$")
_RANDOM = re.compile(r"(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z])(?:[\w+]{16}|[\da-f-]{32})|\b(?:sk|xox\w|glpat)-\S{8}")
_CREDENTIAL = re.compile(r"://[^/\s]*@|\b(?:bearer|basic) +\S", re.IGNORECASE)
_NAMED = re.compile(r"""([\w-]+)["']?\s*[=:]\s*["']?[^\s"'&]""")
_UNSUPPORTED = ("headers", "http_headers", "bearer_token_env_var", "cwd", "envFile", "disabledTools", "tools")


def read_servers(table: Node, origin: str) -> Iterator[Server | Skipped]:
    for name, node in table.entries.items():
        run = _words(node.get("command")) if text_of(node, "command") or node.at("command").items else []
        run += _words(node.get("args")) if run else []
        url = text_of(node, "httpUrl") or text_of(node, "url") or text_of(node, "serverUrl")
        if is_true(node, "disabled") or text_of(node, "enabled").lower() == "false":
            yield Skipped(origin, f"the MCP server {name} is turned off")
        elif run[-1:] == ["mcp"] and any(word.rpartition("/")[2] == "crewline" for word in run):
            yield Skipped(origin, f"the MCP server {name} is crewline itself")
        elif not run and not url:
            yield Skipped(origin, f"the MCP server {name} has no command and no address")
        else:
            yield _server(name, node, run, url, origin)


def _words(node: Node | None) -> list[str]:
    items = node.items or [node] if node else []
    return [each.value for each in items if isinstance(each.value, str) and not each.null]


def _server(name: str, node: Node, run: list[str], url: str, origin: str) -> Server:
    lost = [f"`{key}`" for key in _UNSUPPORTED if node.get(key)]
    if text_of(node, "type") in ("sse", "ws"):
        lost.append(f"the transport {text_of(node, 'type')}")
    prefix = re.sub(r"\W", "_", name).upper()

    def kept(value: str, variable: str, *, is_secret: bool = False) -> str:
        value = _REFERENCE.sub(
            lambda found: "${" + found[found.lastindex or 0].replace("-", "_") + "}", value
        )
        literal = _REFERENCE.sub("", value)
        only_refers = literal != value and literal.strip().lower() in ("", "bearer")
        if not value or only_refers or not (is_secret or _holds_secret(literal)):
            return value
        lost.append(f"a secret (set {variable} in your environment)")
        return "${" + variable + "}"

    if not run:
        return Server(name, origin, McpServer(url=kept(url, f"{prefix}_URL")), lost)
    if (
        " " in run[0]
        and len(run) == 1
        and not run[0].count('"') % 2
        and "'" not in run[0]
        and "\\" not in run[0]
    ):
        run = shlex.split(run[0]) or run
    words = []
    for at, word in enumerate(run):
        option, equals, value = word.partition("=")
        variable = f"{prefix}_ARG_{at}"
        if equals and re.fullmatch(r"[\w-]+", option) and value.strip("="):
            words.append(f"{option}={kept(value, variable, is_secret=_names_secret(option))}")
        else:
            follows = at > 0 and re.fullmatch(r"-[\w-]+", run[at - 1]) and _names_secret(run[at - 1])
            words.append(kept(word, variable, is_secret=bool(follows) and not word.startswith("--")))
    given = node.get("env") or node.get("environment") or Node("", None, 1)
    values = {key: text_of(given, key) for key in given.entries}
    secrets.learn({key: value for key, value in values.items() if "{" not in value}, private=True)
    env = {
        key: kept(value, key, is_secret=_names_secret(key) or secrets.mask(value) != value)
        for key, value in values.items()
    }
    return Server(name, origin, McpServer(run=words, env=env), lost)


def _names_secret(name: str) -> bool:
    name = name.strip("-").replace("-", "_")
    return secrets.is_secret_name(name) or name.lower() in ("authorization", "cookie", "pwd", "sig")


def _holds_secret(text: str) -> bool:
    named = any(_names_secret(name) for name in _NAMED.findall(text))
    return named or bool(_RANDOM.search(text) or _CREDENTIAL.search(text))
