"""MCP servers in any tool's terms, without their secrets."""

import re
import shlex
from collections.abc import Iterator

from crewline.model import secrets
from crewline.model.settings import McpServer
from crewline.model.syntax.yamltext import Node
from crewline.sync.importing.items import Server, Skipped
from crewline.sync.importing.keys import Keys

_REFERENCE = re.compile(r"\$?\{(?:env|input):([\w-]+)\}|\$\{(\w+)(?::-[^}]*)?\}|^\$([A-Z_][A-Z\d_]*)$")
_RANDOM = re.compile(r"(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z])(?:[\w+]{16}|[\da-f-]{32})|\b(?:sk|xox\w|glpat)-\S{8}")
_CREDENTIAL = re.compile(r"://[^/\s]*@|\b(?:bearer|basic) +\S", re.IGNORECASE)
_NAMED = re.compile(r"""([\w-]+)["']?\s*[=:]\s*["']?[^\s"'&]""")
_UNFILLED = {
    r"\$\{\w+:-[^}]": "a variable's default",
    r"\{file:": "the text of {file:…}",
    r"\$\{input:": "asking for ${input:…} (set it in your environment)",
    r"\$\{(workspace\w+|userHome|\w+Path|CLAUDE_\w+|config:.*)\}": "the tool's own variables",
}


def read_servers(table: dict[str, Node], origin: str) -> Iterator[Server | Skipped]:
    for name, entry in table.items():
        node = Keys(entry)
        run = node.texts("command")
        run = run + node.texts("args") if any(word.strip() for word in run) else []
        url = "" if run else node.text("httpUrl", "url", "serverUrl")
        if node.flag("disabled") or node.flag("enabled") is False:
            yield Skipped(origin, f"the MCP server {name} is turned off")
        elif run[-1:] == ["mcp"] and any(word.rpartition("/")[2] == "crewline" for word in run):
            yield Skipped(origin, f"the MCP server {name} is crewline itself")
        elif not run and not url:
            yield Skipped(origin, f"the MCP server {name} has no command and no address")
        else:
            yield _server(name, node, run, url, origin)


def _server(name: str, node: Keys, run: list[str], url: str, origin: str) -> Server:
    lost: list[str] = []
    unset: list[str] = []
    for key in ("type", "transport"):
        node.take_if(key, "stdio", "local", "http", "remote", "streamable-http", "streamableHttp")
    if node.take_if("type", "sse", "ws"):
        lost.append(f"the transport {node.text('type')}")
    if ".gemini/" in origin and url and not (node.node.get("httpUrl") or node.node.get("type")):
        lost.append("the transport sse")  # what a bare `url` means there
    for key in ("headers", "http_headers"):  # so that the same secret is known in a rule's text
        headers = Keys(node.node.get(key) or Node("", None, 1))
        values = {header: headers.text(header) for header in headers.node.entries}
        secrets.learn(
            {header.replace("-", "_"): value for header, value in values.items() if "{" not in value}
        )
    prefix = re.sub(r"\W", "_", name).upper()

    def kept(value: str, variable: str, *, is_secret: bool = False) -> str:
        lost.extend(loss for sign, loss in _UNFILLED.items() if re.search(sign, value) and loss not in lost)
        value = _REFERENCE.sub(
            lambda found: "${" + found[found.lastindex or 0].replace("-", "_") + "}", value
        )
        literal = _REFERENCE.sub("", value)
        only_refers = literal != value and literal.strip().lower() in ("", "bearer")
        if not value or only_refers or not (is_secret or _holds_secret(literal)):
            return value
        unset.append(variable)
        return "${" + variable + "}"

    def server(settings: McpServer) -> Server:
        secret = [f"a secret (set {', '.join(unset)} in your environment)"] if unset else []
        return Server(name, origin, settings, lost + secret + node.left())

    if not run:
        return server(McpServer(url=kept(url, f"{prefix}_URL")))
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
    given = node.inside("env" if node.node.get("env") else "environment")
    values = {key: f"${{{key}}}" for key in node.texts("env_vars")}
    values |= {
        key: given.text(key) for key, value in given.node.entries.items() if isinstance(value.value, str)
    }
    secrets.learn({key: value for key, value in values.items() if "{" not in value}, private=True)
    env = {
        key: kept(value, key, is_secret=_names_secret(key) or secrets.mask(value) != value)
        for key, value in values.items()
    }
    return server(McpServer(run=words, env=env))


def _names_secret(name: str) -> bool:
    name = name.strip("-").replace("-", "_")
    return secrets.is_secret_name(name) or name.lower() in ("authorization", "cookie", "pwd", "sig")


def _holds_secret(text: str) -> bool:
    named = any(_names_secret(name) for name in _NAMED.findall(text))
    return named or bool(_RANDOM.search(text) or _CREDENTIAL.search(text))
