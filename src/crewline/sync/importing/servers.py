"""Reads any tool's MCP servers, and replaces their secrets by references such as `${API_TOKEN}`.

A secret is recognised by its name or its shape. A short password with no such sign is not recognised.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from crewline.model import secrets
from crewline.model.settings import McpServer
from crewline.model.syntax.yamltext import Node
from crewline.sync.importing.items import Server, Skipped
from crewline.sync.importing.keys import Keys
from crewline.sync.importing.pages import TOOL_VARIABLES

_REFERENCE = re.compile(r"\$?\{(?:env|input):([\w-]+)\}|\$\{(\w+)(?::-[^}]*)?\}|^\$([A-Z_][A-Z\d_]*)$")
"""A reference to a variable, in any tool's syntax."""
_RANDOM = re.compile(r"(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z])(?:[\w+]{16}|[\da-f-]{32})|\b(?:sk|xox\w|glpat)-\S{8}")
"""Text that looks like a generated key or token."""
_CREDENTIAL = re.compile(r"://[^/\s]*@|\b(?:bearer|basic) +\S", re.IGNORECASE)
_NAMED = re.compile(r"""([\w-]+)["']?\s*[=:]\s*["']?[^\s"'&]""")
_UNFILLED = {
    r"\$\{\w+:-[^}]": "a variable's default",
    r"\{file:": "the text of {file:…}",
    r"\$\{input:": "asking for ${input:…} (set it in your environment)",
    r"\$\{(workspace\w+|userHome|\w+Path|CLAUDE_\w+|config:.*)\}": TOOL_VARIABLES,
}
"""Syntax that only the original tool expands, and how its loss is reported."""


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
            yield Skipped(origin, f"the MCP server {name} has neither a command nor a URL")
        else:
            yield _server(name, node, run, url, origin)


def _server(name: str, node: Keys, run: list[str], url: str, origin: str) -> Server:
    transport = _lost_transport(node, url, origin)
    _learn_header_secrets(node)
    scrubber, prefix = _Scrubber(), re.sub(r"\W", "_", name).upper()
    if run:
        settings = McpServer(run=scrubber.command(_split(run), prefix), env=scrubber.env(_env(node)))
    else:
        settings = McpServer(url=scrubber.value(url, f"{prefix}_URL"))
    unset = (
        [f"a secret (set {', '.join(scrubber.variables)} in your environment)"] if scrubber.variables else []
    )
    return Server(name, origin, settings, [*transport, *scrubber.lost, *unset, *node.left()])


def _lost_transport(node: Keys, url: str, origin: str) -> list[str]:
    """crewline's settings know only programs and plain HTTP."""
    for key in ("type", "transport"):
        node.take_if(key, "stdio", "local", "http", "remote", "streamable-http", "streamableHttp")
    if node.take_if("type", "sse", "ws"):
        return [f"the transport {node.text('type')}"]
    if ".gemini/" in origin and url and not (node.node.get("httpUrl") or node.node.get("type")):
        return ["the transport sse"]  # in Gemini CLI, a bare `url` means SSE
    return []


def _learn_header_secrets(node: Keys) -> None:
    """Headers are not imported, but a secret in one must be masked if a rule's text repeats it."""
    for key in ("headers", "http_headers"):
        headers = Keys(node.node.get(key) or Node("", None, 1))
        values = {header.replace("-", "_"): headers.text(header) for header in headers.node.entries}
        secrets.learn({header: value for header, value in values.items() if "{" not in value})


def _split(run: list[str]) -> list[str]:
    """Splits a command that is written as one string, unless its quotes or backslashes make that unsafe."""
    line = run[0]
    is_simple = line.count('"') % 2 == 0 and "'" not in line and "\\" not in line
    return (shlex.split(line) or run) if len(run) == 1 and " " in line and is_simple else run


def _env(node: Keys) -> dict[str, str]:
    given = node.inside("env" if node.node.get("env") else "environment")
    values = {key: f"${{{key}}}" for key in node.texts("env_vars")}
    values |= {
        key: given.text(key) for key, value in given.node.entries.items() if isinstance(value.value, str)
    }
    return values


@dataclass
class _Scrubber:
    """Replaces the secrets in one server's settings by references to variables."""

    lost: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    """The variables that replaced a secret. The user must set them."""

    def value(self, value: str, variable: str, *, is_secret: bool = False) -> str:
        """The value with its references written as `${NAME}`, or only `${variable}` if it has a secret."""
        for syntax, loss in _UNFILLED.items():
            if re.search(syntax, value) and loss not in self.lost:
                self.lost.append(loss)
        value = _REFERENCE.sub(
            lambda found: "${" + found[found.lastindex or 0].replace("-", "_") + "}", value
        )
        literal = _REFERENCE.sub("", value)
        only_refers = literal != value and literal.strip().lower() in ("", "bearer")
        if not value or only_refers or not (is_secret or _contains_secret(literal)):
            return value
        self.variables.append(variable)
        return "${" + variable + "}"

    def command(self, run: list[str], prefix: str) -> list[str]:
        words = []
        for at, word in enumerate(run):
            option, equals, value = word.partition("=")
            variable = f"{prefix}_ARG_{at}"
            if equals and re.fullmatch(r"[\w-]+", option) and value.strip("="):
                words.append(f"{option}={self.value(value, variable, is_secret=_names_secret(option))}")
            else:
                before = run[at - 1] if at else ""
                follows_secret_option = bool(re.fullmatch(r"-[\w-]+", before)) and _names_secret(before)
                is_secret = follows_secret_option and not word.startswith("--")
                words.append(self.value(word, variable, is_secret=is_secret))
        return words

    def env(self, values: dict[str, str]) -> dict[str, str]:
        secrets.learn({key: value for key, value in values.items() if "{" not in value}, private=True)
        return {
            key: self.value(value, key, is_secret=_names_secret(key) or secrets.mask(value) != value)
            for key, value in values.items()
        }


def _names_secret(name: str) -> bool:
    name = name.strip("-").replace("-", "_")
    return secrets.is_secret_name(name) or name.lower() in ("authorization", "cookie", "pwd", "sig")


def _contains_secret(text: str) -> bool:
    named = any(_names_secret(name) for name in _NAMED.findall(text))
    return named or bool(_RANDOM.search(text) or _CREDENTIAL.search(text))
