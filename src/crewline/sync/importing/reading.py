"""Reads the files that were found, and leaves out what came from `.ai/`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crewline.crew.layers import read_text
from crewline.crew.pages import is_true, rule_paths, text_of, words_of
from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.model.syntax.frontmatter import split_loosely
from crewline.model.syntax.yamltext import Node
from crewline.sync.importing.documents import read_tree
from crewline.sync.importing.items import Definition, Found, Kind, Skipped, file_name
from crewline.sync.importing.origins import is_generated, only_points, without_generated
from crewline.sync.importing.places import Holds, ToolPath
from crewline.sync.importing.roles import from_agent, from_mode, keys_among
from crewline.sync.importing.servers import read_servers
from crewline.sync.marks import WORDS

GENERATED = WORDS
_POINTS = "it only points into .ai/"
_COMMAND_KEYS = ("allowed-tools", "tools", "model", "agent", "mode", "subtask", "context", "hooks")
_MODE_FOLDERS = (".roo", ".kilocode", ".codeassistant")


@dataclass
class Reader:
    root: Path
    start: Path
    """The folder that was asked for. A link may not lead out of it and the project."""
    failures: list[str] = field(default_factory=list)
    _modes: set[str] = field(default_factory=set)

    def read(self, places: list[ToolPath]) -> Iterator[Found]:
        for place in sorted(places, key=lambda place: place.holds is Holds.MODE_RULE):
            origin = self._shown(place.path)
            try:
                if place.path.resolve().is_relative_to((self.root / ".ai").resolve()):
                    yield Skipped(origin, _POINTS)
                    continue
                for found in self._file(place, origin):
                    yield _checked(found)
            except BadInput as error:
                self.failures.append(str(error))

    def _shown(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def _text(self, path: Path) -> str:
        real = Path(os.path.realpath(path))
        if not any(real.is_relative_to(each.resolve()) for each in (self.root, self.start)):
            raise BadInput("a link that leads out of the project. Import its target.", self._shown(path))
        return with_lf(read_text(path, self._shown(path)))

    def _file(self, place: ToolPath, origin: str) -> Iterator[Found]:
        if place.holds is Holds.MODE_RULE:
            if place.name not in self._modes:
                yield Skipped(origin, f"no imported mode is named {place.name}")
            return
        whole = self._text(place.path)
        text = without_generated(whole)
        if place.holds in (Holds.MODES, Holds.SETTINGS):
            yield from self._settings(read_tree(whole, origin), place, origin)
        elif is_generated(text) or (text != whole and not text.strip()):
            yield Skipped(origin, GENERATED)
        elif place.path.suffix == ".toml":
            tree = read_tree(text, origin)
            if tree.get("prompt") and not tree.get("developer_instructions"):
                yield _command(place.name, tree, text_of(tree, "prompt"), origin)
            elif tree.get("developer_instructions") or place.holds is not Holds.PERHAPS_ROLE:
                name = text_of(tree, "name") or place.name
                yield from from_agent(name, tree, text_of(tree, "developer_instructions"), origin)
        else:
            yield from _page(place, text, origin)

    def _settings(self, tree: Node, place: ToolPath, origin: str) -> Iterator[Found]:
        if place.holds is Holds.MODES and not tree.get("customModes") and not tree.null:
            raise BadInput('it has no "customModes".', origin)
        for mode in tree.at("customModes").items:
            if any(is_generated(text_of(mode, key)) for key in mode.entries):
                yield Skipped(origin, GENERATED)
            else:
                yield from_mode(mode, self._mode_rules(place.path.parent, text_of(mode, "slug")), origin)
        for key in ("mcpServers", "servers", "mcp"):
            if table := tree.get(key):
                inner = table.get("servers") if key == "mcp" else None
                if not (place.tool == ".gemini" and key == "mcp"):  # options, there
                    yield from read_servers(inner or table, origin)
        for key in ("agent", "agents") if place.tool not in (".codex", ".gemini") else ():
            for name, agent in (tree.get(key) or Node("", None, 1)).entries.items():
                prompt = text_of(agent, "prompt") or text_of(agent, "system")
                yield from from_agent(name, agent, self._included(prompt, place.path.parent), origin)
        for key in ("command", "commands"):
            for name, command in (tree.get(key) or Node("", None, 1)).entries.items():
                body = self._included(text_of(command, "template"), place.path.parent)
                yield _command(name, command, body, origin)
        for glob in words_of(tree.get("instructions")) if place.tool != ".codex" else ():
            if not re.search(r"\.ai/|\.kilo/rules/|AGENTS\.md", glob):
                yield Skipped(origin, f"`instructions` names {glob}; copy it to .ai/rules/ if roles need it")

    def _included(self, prompt: str, folder: Path) -> str:
        def content(found: re.Match[str]) -> str:
            is_own_text = found[1].endswith((".md", ".txt")) and ".ai/" not in found[1]
            return self._text(folder / found[1]).strip() if is_own_text else found[0]

        return re.sub(r"\{file:([^}\0]+)\}", content, prompt)

    def _mode_rules(self, folder: Path, slug: str) -> list[str]:
        self._modes.add(slug)
        files = (
            sorted((folder / tool / f"rules-{file_name(slug)}").rglob("[!.]*")) for tool in _MODE_FOLDERS
        )
        texts = (self._text(file).strip() for each in files for file in each if file.is_file())
        return [text for text in dict.fromkeys(texts) if not is_generated(text)]


def _page(place: ToolPath, text: str, origin: str) -> Iterator[Found]:
    page = split_loosely(text, origin, prose=("description", "argument-hint"))
    head, body = page.head, page.body.strip()
    if place.holds is Holds.RULE:
        body = re.sub(r"(?m)^@(\./)?(AGENTS|CLAUDE)\.md *$", "", body).strip()  # each is a rule of its own
        paths = rule_paths(head)
        on_request = head.get("alwaysApply") and not is_true(head, "alwaysApply") and not paths
        lost = ["being used only on request (every role now gets it)"] if on_request else []
        yield Definition(Kind.RULE, file_name(place.name), origin, body, {"paths": paths or None}, lost)
    elif place.holds in (Holds.COMMAND, Holds.SKILL):
        command = _command(place.name, head, body, origin)
        if place.holds is Holds.SKILL and any(each != place.path for each in place.path.parent.iterdir()):
            command.lost.append("the skill's other files, which stay where they are")
        yield command
    elif place.holds is Holds.ROLE or (head.get("description") and not head.get("title")):
        if not head.entries and re.match(r"-{3,}\s*\n[\w-]+:", body):
            raise BadInput('the front matter is never closed. End it with "---".', origin, 1)
        # In Copilot and Kilo Code, `name` is only a label.
        named = "" if place.tool in (".github", ".kilo", ".kilocode") else text_of(head, "name")
        yield from from_agent(named or place.name, head, body, origin)
    else:
        yield Skipped(origin, "nothing marks it as a role; name the file to import it as one")


def _command(name: str, head: Node, body: str, origin: str) -> Definition:
    body = body.replace("{{args}}", "$ARGUMENTS")
    inputs = re.compile(r"\$\{input:([^:}]+)[^}]*\}")
    if len(set(inputs.findall(body))) == 1:
        body = inputs.sub("$ARGUMENTS", body)
    lost = keys_among(head, _COMMAND_KEYS)
    if own := re.search(r"\$[1-9]\b|\$\{input:|[!@]\{", body):
        lost.append(f"the meaning of {own[0]}, which differs between tools")
    item = Definition(Kind.COMMAND, file_name(name), origin, body.strip(), lost=lost)
    item.head = {key: text_of(head, key) for key in ("description", "argument-hint")}
    return item


def _checked(found: Found) -> Found:
    if not isinstance(found, Definition):
        return found
    if not found.body:
        return Skipped(found.origin, f"{found.name} has no text of its own")
    return Skipped(found.origin, _POINTS) if only_points(found.body, found.name) else found
