"""Adds what was found to `.ai/`, and changes nothing that is there."""

import codecs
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
_DIFFERS = "already exists and differs, and is kept"
# Prose is searched only for shapes that can't be anything but a secret.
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
    """It replaces a built-in role."""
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
    """Every file of the coding tools."""
    whole: list[str] = field(default_factory=list)
    """The folders whose files are all in `files`."""


class Writer:
    """Writes items to a project's `.ai/`. Of two items with one name, the first is kept."""

    def __init__(self, root: Path) -> None:
        built_in, *_, self._own = folders(root)
        self._built_in_roles = {source.path.stem for source in built_in.roles()}
        # Names are lower-cased, since some file systems ignore letter case.
        self._existing: dict[tuple[Kind, str], Source] = {}
        self._rules: dict[str, str] = {}
        """The path of each rule, by its text."""
        for source in self._own.roles():
            self._existing[Kind.ROLE, read_role(source)[0].name.lower()] = source
        for kind in (Kind.COMMAND, Kind.RULE):
            for name, source in self._own.by_path(kind.folder, (".md", ".mdc"), "-").items():
                self._existing[kind, name.lower()] = source
                if kind is Kind.RULE:
                    self._rules[source.text()] = source.shown
        if settings := self._own.settings():
            read_settings(settings)  # raises before anything is written if the file is invalid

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
        path, shown = self._own.path / inner, f".ai/{inner}"
        text = _without_secrets(item.text())
        lost = item.lost + (["a secret in its text (it is masked)"] if text != item.text() else [])
        same = Skipped(item.origin, _SAME, item.name, lost, item.parts)
        if item.kind is Kind.RULE and text in self._rules:
            return same
        if existing := self._existing.get((item.kind, item.name.lower())):
            is_same = existing.path.read_bytes() == text.encode()
            return same if is_same else Skipped(item.origin, f"{existing.shown} {_DIFFERS}")
        if path.exists() or path.is_symlink():
            return Skipped(item.origin, f"{shown} {_DIFFERS}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.write(text.encode())
        self._existing[item.kind, item.name.lower()] = Source(path, shown, self._own.layer)
        if item.kind is Kind.RULE:
            self._rules[text] = shown
        replaces = item.kind is Kind.ROLE and item.name in self._built_in_roles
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
        if self._own.left_out and source.path.is_relative_to(self._own.left_out):
            # `source` is a temporary copy, so an edit to it would be lost.
            advice = "Run `git sparse-checkout add .ai` in the repository's root, and import again"
            return Skipped(
                server.origin, f"the {what} needs {source.shown}, which is not checked out. {advice}"
            )
        new_text = _with_server(text, server)
        try:
            fits = set(parse(new_text, None).at("mcp_servers").entries) == {*known, server.name}
        except BadInput:
            fits = False
        if not fits:
            return Skipped(
                server.origin, f"crewline can't edit the layout of {source.shown}. Add the {what} by hand"
            )
        source.path.parent.mkdir(parents=True, exist_ok=True)
        has_bom = source.path.exists() and source.path.read_bytes().startswith(codecs.BOM_UTF8)
        source.path.write_bytes(new_text.encode("utf-8-sig" if has_bom else "utf-8"))
        return Added(SERVER, server.name, source.shown, server.origin, server.lost)


def _without_secrets(text: str) -> str:
    for value in secrets.secrets_in(text):
        text = text.replace(value, secrets.mask(value))
    return _TOKEN.sub("[secret]", text)


def _with_server(text: str, server: Server) -> str:
    """The settings file's text with the server added under `mcp_servers`. All other text stays as it is."""
    fields = server.settings.model_dump(exclude_defaults=True)
    name = server.name if re.fullmatch(r"\w[\w.-]*", server.name) else json.dumps(server.name)
    entry = f"{name}: {json.dumps(fields, ensure_ascii=False)}"
    end = "\r\n" if "\r\n" in text else "\n"
    lines = re.findall(r"[^\n]*\n", text if text.endswith("\n") or not text else text + end)
    top = parse(text, None)
    table = top.get("mcp_servers")
    # The mapping is written in braces, as in JSON.
    if text[(mapping := table or top).start :].startswith("{"):
        entry = f"{json.dumps(server.name)}{entry.removeprefix(name)}"
        entry = (entry if table else f'"mcp_servers": {{{entry}}}') + (", " if mapping.entries else "")
        return text[: mapping.start + 1] + entry + text[mapping.start + 1 :]
    if table is None:
        return "".join([*lines, f"mcp_servers:{end}  {entry}{end}"])
    first = next((lines[node.line - 1] for node in table.entries.values()), "  ")
    indent = " " * (len(first) - len(first.lstrip(" ")))
    return "".join([*lines[: table.line], f"{indent}{entry}{end}", *lines[table.line :]])
