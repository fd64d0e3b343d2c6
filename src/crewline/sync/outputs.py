"""What a tool asks to have written. Paths are from the project's root."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

from crewline.sync.kit import Kit
from crewline.sync.marks import NOTICE


@dataclass(frozen=True)
class File:
    """A file that is ours as a whole."""

    path: str
    text: str
    rivals: tuple[str, ...] = ()
    """Globs of the files in which a person may have defined the same name."""


@dataclass(frozen=True)
class Block:
    """Our part of a Markdown file. With no text, there should be none."""

    path: str
    text: str
    needless: str = ""
    """A pattern. Where the person's own text matches it, the block would only repeat them."""


class Syntax(Protocol):
    """Both raise ValueError for a text of another shape."""

    def read(self, text: str) -> dict[str, JsonValue]: ...

    def edit(self, text: str, changes: Mapping[str, JsonValue]) -> str:
        """None removes an entry."""


@dataclass(frozen=True)
class Entries:
    """Our named entries in a file of settings."""

    path: str
    syntax: Syntax
    values: Mapping[str, JsonValue]


@dataclass(frozen=True)
class Loss:
    """Something that the tool can't express."""

    what: str
    name: str = ""


Output = File | Block | Entries | Loss


@dataclass(frozen=True)
class Tool:
    export: Callable[[Kit], Iterable[Output]]
    signs: tuple[str, ...] = ()
    """Files and folders which show that the project uses it."""
    places: tuple[str, ...] = ()
    """Globs of the whole files that it may be given."""
    program: str | None = None
    reads: tuple[str, ...] = ()
    """Other tools whose files it uses in place of its own."""


def page(path: str, front: Mapping[str, JsonValue], body: str, *rivals: str) -> File:
    head = "".join(f"{key}: {_yaml(value)}\n" for key, value in front.items() if value not in (None, ""))
    return File(path, (f"---\n{head}---\n" if head else "") + f"<!-- {NOTICE} -->\n\n{body}\n", rivals)


def toml(path: str, values: Mapping[str, str | None], *rivals: str) -> File:
    import tomlkit

    lines = [
        f"{key} = {tomlkit.string(value, multiline=chr(10) in value).as_string()}\n"
        for key, value in values.items()
        if value
    ]
    return File(path, f"# {NOTICE}\n{''.join(lines)}", rivals)


def _yaml(value: JsonValue) -> str:
    return json_as_yaml(json.dumps(value, ensure_ascii=False))


def json_as_yaml(text: str) -> str:
    """JSON is YAML, but for the characters that YAML forbids or takes as line breaks."""
    return "".join(each if each.isprintable() or each > "\uffff" else f"\\u{ord(each):04x}" for each in text)
