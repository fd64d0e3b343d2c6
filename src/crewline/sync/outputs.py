"""What an exporter can ask to have written. Paths are relative to the project's root."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from crewline.sync.kit import Kit
from crewline.sync.marks import NOTICE


@dataclass(frozen=True)
class GeneratedFile:
    """A file that is generated as a whole."""

    path: str
    text: str
    rivals: tuple[str, ...] = ()
    """Globs of hand-written files that may define the same name. If one does, this file is not written."""


@dataclass(frozen=True)
class Block:
    """The generated part of a Markdown file. Empty text removes that part."""

    path: str
    text: str
    redundant_if: str = ""
    """A regular expression. If the user's own text matches it, the block is left out as a repeat."""


class Syntax(Protocol):
    """Reads and edits the named entries of a settings file. Both raise ValueError for an unexpected shape."""

    def read(self, text: str) -> dict[str, JsonValue]: ...

    def edit(self, text: str, changes: Mapping[str, JsonValue]) -> str:
        """The text with these entries set. A value of None removes its entry."""


@dataclass(frozen=True)
class Entries:
    """The generated entries in a settings file that the user also writes in."""

    path: str
    syntax: Syntax
    values: Mapping[str, JsonValue]


@dataclass(frozen=True)
class Loss:
    """Something in the crew that a coding tool can't express. `sync` reports it."""

    what: str
    name: str = ""
    """The role, command, rule or server that is affected."""


Output = GeneratedFile | Block | Entries | Loss


@dataclass(frozen=True)
class Tool:
    """A coding tool that `sync` can write for."""

    export: Callable[[Kit], Iterable[Output]]
    signs: tuple[str, ...] = ()
    """Files and folders which show that the project uses it."""
    places: tuple[str, ...] = ()
    """Globs of the files that may be generated for it. They are searched for files to remove."""
    program: str | None = None
    """Its command, to see whether it is installed."""
    reads: tuple[str, ...] = ()
    """Other tools whose generated files it also reads, so that it needs no copies of its own."""


def page(path: str, front: Mapping[str, JsonValue], body: str, *rivals: str) -> GeneratedFile:
    """A generated Markdown file with front matter. Empty values are left out."""
    head = "".join(f"{key}: {_yaml(value)}\n" for key, value in front.items() if value not in (None, ""))
    return GeneratedFile(
        path, (f"---\n{head}---\n" if head else "") + f"<!-- {NOTICE} -->\n\n{body}\n", rivals
    )


def toml(path: str, values: Mapping[str, str | None], *rivals: str) -> GeneratedFile:
    """A generated TOML file of strings. Empty values are left out."""
    import tomlkit

    lines = [
        f"{key} = {tomlkit.string(value, multiline=chr(10) in value).as_string()}\n"
        for key, value in values.items()
        if value
    ]
    return GeneratedFile(path, f"# {NOTICE}\n{''.join(lines)}", rivals)


def _yaml(value: JsonValue) -> str:
    return json_as_yaml(json.dumps(value, ensure_ascii=False))


def json_as_yaml(text: str) -> str:
    """JSON text as valid YAML: escapes the characters that YAML forbids or takes for line breaks."""
    return "".join(each if each.isprintable() or each > "\uffff" else f"\\u{ord(each):04x}" for each in text)
