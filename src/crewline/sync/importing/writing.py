"""Adds what was found to `.ai/`, and changes nothing that is there."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.layers import Source, folders
from crewline.crew.roles import read_role
from crewline.crew.settings import read_settings
from crewline.model import secrets
from crewline.model.errors import BadInput
from crewline.model.syntax.yamltext import parse
from crewline.sync.importing.items import Definition, Found, Kind, Leftover, Server, Skipped

SERVER = "MCP server"
_SAME = ".ai/ already has the same"
# In prose, only shapes that can't be anything else.
_TOKEN = re.compile(
    r"\b(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox\w-|AIza|npm_|hf_)(?=[\w-]*\d)(?=[\w-]*[^\W_]{16})[\w-]{20,}"
    r"|\bAKIA[A-Z\d]{16}\b|(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*-----)"
)


@dataclass(frozen=True)
class Added:
    kind: str
    name: str
    file: str
    origin: str
    lost: list[str]
    replaces: bool = False
    """A built-in role."""
    parts: list[str] = field(default_factory=list)

    @property
    def what(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass
class Imported:
    added: list[Added] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    leftovers: list[Leftover] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    whole: list[str] = field(default_factory=list)
    """All the tools' files, and the folders of which that list lacks nothing."""


class Writer:
    def __init__(self, root: Path) -> None:
        shipped, *_, self._own = folders(root)
        self._shipped = {source.path.stem for source in shipped.roles()}
        # Without letter case, which some file systems ignore.
        self._taken: dict[tuple[Kind, str], str] = {}
        self._rules: dict[str, str] = {}
        for source in self._own.roles():
            self._taken[Kind.ROLE, read_role(source)[0].name.lower()] = source.shown
        for kind in (Kind.COMMAND, Kind.RULE):
            for name, source in self._own.by_path(kind.folder, (".md", ".mdc"), "-").items():
                self._taken[kind, name.lower()] = source.shown
                if kind is Kind.RULE:
                    self._rules[source.text()] = source.shown
        if settings := self._own.settings():
            read_settings(settings)

    def add(self, found: Iterable[Found]) -> Imported:
        outcome = Imported()
        for each in found:
            done = self._item(each) if isinstance(each, Definition) else each
            done = self._server(done) if isinstance(done, Server) else done
            if isinstance(done, Added):
                outcome.added.append(done)
            elif isinstance(done, Leftover):
                outcome.leftovers.append(done)
            elif done not in outcome.skipped:
                outcome.skipped.append(done)
        return outcome

    def _item(self, item: Definition) -> Added | Skipped:
        inner = f"{item.kind.folder}/{item.name}.md"
        path, shown, text = self._own.path / inner, f".ai/{inner}", item.text()
        clean = text
        for value in secrets.secrets_in(text):
            clean = clean.replace(value, secrets.mask(value))
        clean = _TOKEN.sub("[secret]", clean)
        lost, text = item.lost + (["a secret in its text"] if clean != text else []), clean
        same = Skipped(item.origin, _SAME, item.name, lost, item.parts)
        if there := self._taken.get((item.kind, item.name.lower())):
            is_same = (self._own.path.parent / there).read_bytes() == text.encode()
            if is_same or (item.kind is Kind.RULE and text in self._rules):
                return same
            return Skipped(item.origin, f"{there} differs, and is kept")
        if item.kind is Kind.RULE and text in self._rules:
            return same
        if path.exists() or path.is_symlink():
            return Skipped(item.origin, f"{shown} differs, and is kept")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.write(text.encode())
        self._taken[item.kind, item.name.lower()] = shown
        if item.kind is Kind.RULE:
            self._rules[text] = shown
        replaces = item.kind is Kind.ROLE and item.name in self._shipped
        return Added(item.kind, item.name, shown, item.origin, lost, replaces, item.parts)

    def _server(self, server: Server) -> Added | Skipped:
        source = self._own.settings()
        known = read_settings(source).settings.mcp_servers if source else {}
        text = source.text() if source else ""
        source = source or Source(self._own.path / "crewline.yaml", ".ai/crewline.yaml", self._own.layer)
        what = f"{SERVER} {server.name}"
        if known.get(server.name) == server.settings:
            return Skipped(server.origin, _SAME, server.name, server.lost)
        if server.name in known:
            return Skipped(server.origin, f"{source.shown} has another {what}, which is kept")
        longer = _with_server(text, server)
        try:
            fits = set(parse(longer, None).at("mcp_servers").entries) == {*known, server.name}
        except BadInput:
            fits = False
        if not fits:
            return Skipped(server.origin, f"add the {what} to {source.shown} by hand")
        source.path.parent.mkdir(parents=True, exist_ok=True)
        source.path.write_bytes(longer.encode())
        return Added(SERVER, server.name, source.shown, server.origin, server.lost)


def _with_server(text: str, server: Server) -> str:
    """The settings file with one more entry, and all that it had."""
    fields = server.settings.model_dump(exclude_defaults=True)
    name = server.name if re.fullmatch(r"\w[\w.-]*", server.name) else json.dumps(server.name)
    entry = f"{name}: {json.dumps(fields, ensure_ascii=False)}"
    end = "\r\n" if "\r\n" in text else "\n"
    lines = re.findall(r"[^\n]*\n", text if text.endswith("\n") or not text else text + end)
    top = parse(text, None)
    table = top.get("mcp_servers")
    if text[(holder := table or top).start :].startswith("{"):
        entry = f"{json.dumps(server.name)}{entry.removeprefix(name)}"
        entry = (entry if table else f'"mcp_servers": {{{entry}}}') + (", " if holder.entries else "")
        return text[: holder.start + 1] + entry + text[holder.start + 1 :]
    if table is None:
        return "".join([*lines, f"mcp_servers:{end}  {entry}{end}"])
    first = next((lines[node.line - 1] for node in table.entries.values()), "  ")
    indent = " " * (len(first) - len(first.lstrip(" ")))
    return "".join([*lines[: table.line], f"{indent}{entry}{end}", *lines[table.line :]])
