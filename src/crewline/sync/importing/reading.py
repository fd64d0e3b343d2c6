"""Reads the surveyed files into items, and skips those that came from `.ai/`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crewline.crew.pages import text_of
from crewline.model.errors import BadInput
from crewline.model.syntax.frontmatter import split_loosely
from crewline.model.syntax.yamltext import Node
from crewline.sync.importing import pages
from crewline.sync.importing.documents import read_tree
from crewline.sync.importing.items import Definition, Found, Leftover, Skipped, file_name
from crewline.sync.importing.keys import Keys
from crewline.sync.importing.origins import is_generated, only_points, without_generated
from crewline.sync.importing.places import FOLDER_RULES, Content, ToolPath
from crewline.sync.importing.references import References, SourceFiles
from crewline.sync.importing.roles import from_agent, from_mode
from crewline.sync.importing.servers import read_servers
from crewline.sync.importing.survey import EDITOR_KEYS
from crewline.sync.marks import WORDS

GENERATED = WORDS
_ONLY_POINTS = "it only points into .ai/"
_MODE_TOOLS = (".roo", ".kilocode", ".codeassistant")


class Reader:
    def __init__(self, files: SourceFiles, places: list[ToolPath]) -> None:
        self._files = files
        self._places = places
        self._rules = {place.path for place in places if place.content is Content.RULE}
        self.failures: list[str] = []
        self.failed: set[str] = set()
        """The files that `failures` name."""

    def read(self) -> Iterator[Found]:
        for place in self._places:
            origin = self._files.shown(place.path)
            with self._noting_failure(origin):
                if Path(os.path.realpath(place.path)).is_relative_to((self._files.root / ".ai").resolve()):
                    yield Skipped(origin, _ONLY_POINTS)
                elif place.content is not Content.MODE_RULE:  # a mode's rules are read with the mode
                    yield from map(_checked, self._file(place, origin))

    @contextmanager
    def _noting_failure(self, origin: str, entry: str = "") -> Iterator[None]:
        """Records a file or an entry that can't be read, so that the rest is still imported."""
        try:
            yield
        except BadInput as error:
            self.failures.append(f"{origin}: {entry}: {error}" if entry else str(error))
            self.failed.add(origin)

    def _file(self, place: ToolPath, origin: str) -> Iterator[Found]:
        whole = self._files.text(place.path)
        text = without_generated(whole)
        if place.content in (Content.MODES, Content.SETTINGS):
            yield from self._settings(read_tree(whole, origin), place, origin)
        elif is_generated(text) or (text != whole and not text.strip()):
            yield Skipped(origin, GENERATED)
        elif place.path.suffix.lower() == ".toml":
            keys = Keys(read_tree(text, origin))
            body = keys.text("developer_instructions")
            if not body and keys.node.get("prompt"):
                yield pages.command(place.name, keys, keys.text("prompt"), origin)
            elif body or place.content is not Content.PERHAPS_ROLE:
                yield from from_agent(keys.text("name") or place.name, keys, body, origin)
        else:
            yield from self._page(place, text, origin)

    def _page(self, place: ToolPath, text: str, origin: str) -> Iterator[Found]:
        """Reads a Markdown file: a rule, a command, a skill or a role."""
        page = split_loosely(text, origin, prose=("description", "argument-hint"))
        head, body, references = Keys(page.head), page.body.strip(), References(self._files)
        if not page.head.entries and re.match(r"-{3,}\s*\n[\w-]+:", body):
            raise BadInput('the front matter is never closed. End it with "---".', origin, 1)
        references.report_links("" if place.content is Content.SKILL else body, place.path)
        if place.content is Content.RULE and (place.path.name in FOLDER_RULES or place.tool == ".claude"):
            body = references.expand_mentions(body, place.path, self._rules)
        else:
            references.report_mentions(body, place.path)
        found: list[Found]
        if place.content is Content.RULE:
            found = [pages.rule(place, head, body, origin)]
        elif place.content in (Content.COMMAND, Content.SKILL):
            found = [pages.command(place.name, head, body, origin)]
        elif place.content is Content.ROLE or (page.head.get("description") and not page.head.get("title")):
            # In Copilot and Kilo Code, `name` is only a label.
            named = "" if place.tool in (".github", ".kilo", ".kilocode") else head.text("name")
            found = list(from_agent(named or place.name, head, body, origin))
        else:
            found = [
                Skipped(origin, "nothing marks it as a role. To import it as one, run `crewline import FILE`")
            ]
        yield from (_with_references(references, each) for each in found)

    def _settings(self, tree: Node, place: ToolPath, origin: str) -> Iterator[Found]:
        """Reads a JSON, TOML or YAML file of modes, MCP servers, agents and commands."""
        if place.content is Content.MODES and not tree.get("customModes") and not tree.null:
            raise BadInput('a file of modes needs the key "customModes".', origin)
        keys, folder = Keys(tree), place.path.parent
        keys.take("$schema")
        if (place.tool, place.path.name) == (".vscode", "settings.json"):
            keys.take(*(key for key in tree.entries if not re.match(EDITOR_KEYS, key)))
        for mode in keys.items("customModes"):
            yield self._mode(mode, folder, origin)
        for key in ("mcpServers", "servers"):
            yield from read_servers(keys.table(key), origin)
        if tree.at("mcp").get("servers"):
            yield from read_servers(keys.inside("mcp").table("servers"), origin)
        elif place.tool not in (".gemini", ".vscode"):  # in these, "mcp" contains options and not servers
            yield from read_servers(keys.table("mcp"), origin)
        if place.tool not in (".codex", ".gemini", ".claude"):
            for key in ("agent", "agents", "mode", "command", "commands"):
                for name, entry in keys.table(key).items():
                    with self._noting_failure(origin, f"{key}.{name}"):
                        yield from self._entry(key, name, Keys(entry), folder, origin)
            for glob in keys.texts("instructions"):
                yield from self._instructions(glob, folder, origin)
        if left := keys.left():
            yield Leftover(origin, left)

    def _entry(self, key: str, name: str, entry: Keys, folder: Path, origin: str) -> Iterator[Found]:
        """Reads an agent or a command that is defined inside opencode.json."""
        references = References(self._files)
        is_command = key.startswith("command")
        body = entry.text("template") if is_command else entry.text("prompt", "system")
        body = references.expand_files(body, folder)
        references.report_mentions(body, folder / name)
        if is_command:
            yield _with_references(references, pages.command(name, entry, body, origin))
        else:
            if "{env:" in body:
                references.lost.append(pages.TOOL_VARIABLES)
            yield from (_with_references(references, each) for each in from_agent(name, entry, body, origin))

    def _instructions(self, glob: str, folder: Path, origin: str) -> Iterator[Found]:
        """Reads the rule files that one glob in OpenCode's `instructions` matches."""
        if glob.removeprefix("./").startswith(".ai/"):
            return
        if "://" in glob:  # it is not shown, since it may contain a secret
            yield Leftover(origin, ["an address in `instructions` (not fetched)"])
            return
        folder = folder.parent if folder.name in (".opencode", ".kilo") else folder
        files: list[Path] = []
        if not glob.startswith(("/", "~")) and ".." not in Path(glob).parts:
            with suppress(ValueError, OSError, IndexError):
                files = sorted(file for file in folder.glob(glob) if "node_modules" not in file.parts)
        if not files:
            yield Leftover(origin, [f"{glob} in `instructions` (no such file in the project)"])
        for file in (file for file in files if file not in self._rules):
            shown = self._files.shown(file)
            if why := self._files.refusal(file):
                yield Skipped(shown, f"listed in `instructions`, but not copied ({why})")
                continue
            self._rules.add(file)
            name = "-".join(file.relative_to(folder).with_suffix("").parts)
            with self._noting_failure(shown):
                yield from self._file(ToolPath(file, Content.RULE, name, ""), shown)

    def _mode(self, mode: Node, folder: Path, origin: str) -> Found:
        """Reads one mode, with the files of its `rules-<slug>` folder."""
        if any(is_generated(text_of(mode, key)) for key in mode.entries):
            return Skipped(origin, GENERATED)
        slug, references = file_name(text_of(mode, "slug")), References(self._files)
        files = [
            file for tool in _MODE_TOOLS for file in sorted((folder / tool / f"rules-{slug}").rglob("[!.]*"))
        ]
        texts = []
        # A single file counts only where there is no folder.
        for file in files or [folder / f"{tool}rules-{slug}" for tool in _MODE_TOOLS]:
            if file.is_file() and ".local." not in file.name:
                with self._noting_failure(self._files.shown(file)):
                    texts.append(self._files.text(file).strip())
                    references.parts.append(self._files.shown(file))
        rules = [text for text in dict.fromkeys(texts) if not is_generated(text)]
        return _with_references(references, from_mode(Keys(mode), rules, origin))


def _with_references(references: References, found: Found) -> Found:
    """The item, with the losses and the copied files of its references added."""
    if isinstance(found, Definition):
        found.lost = list(dict.fromkeys(found.lost + references.lost))
        found.parts = references.parts
    return found


def _checked(found: Found) -> Found:
    """Skips a definition that is empty or only points into `.ai/`."""
    if not isinstance(found, Definition):
        return found
    if not found.body:
        return Skipped(found.origin, f"{found.name} has no text of its own")
    return Skipped(found.origin, _ONLY_POINTS) if only_points(found.body, found.name) else found
