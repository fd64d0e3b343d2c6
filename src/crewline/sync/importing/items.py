"""The things that are found in other tools' files."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum

from crewline.model.settings import McpServer
from crewline.model.text import plain
from crewline.sync.outputs import json_as_yaml


class Kind(StrEnum):
    ROLE = "role"
    COMMAND = "command"
    RULE = "rule"

    @property
    def folder(self) -> str:
        return "agents" if self is Kind.ROLE else f"{self}s"


@dataclass
class Definition:
    """A role, a command or a rule, ready to be written to `.ai/`."""

    kind: Kind
    name: str
    origin: str
    """The file that it comes from, as the report shows it."""
    body: str
    head: dict[str, str | list[str] | None] = field(default_factory=dict)
    """Its front matter. Empty values are left out."""
    lost: list[str] = field(default_factory=list)
    """What could not be imported, worded to follow "Lost from FILE:"."""
    parts: list[str] = field(default_factory=list)
    """Other files whose text was copied into it."""

    def text(self) -> str:
        lines = [
            f"{key}: {json_as_yaml(plain(json.dumps(value, ensure_ascii=False)))}\n"
            for key, value in self.head.items()
            if value not in (None, "")
        ]
        head = f"---\n{''.join(lines)}---\n" if lines or self.body.startswith(("---", "+++")) else ""
        return f"{head}{self.body}\n"


@dataclass
class Server:
    name: str
    origin: str
    settings: McpServer
    lost: list[str]


@dataclass
class Skipped:
    """A file, or a part of one, that is not imported.

    `name`, `lost` and `parts` are set when `.ai/` already has the same item, so that a second import reports
    the same losses.
    """

    origin: str
    reason: str
    name: str = ""
    lost: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)


@dataclass
class Leftover:
    """The keys of a settings file that are not roles, commands or servers."""

    origin: str
    lost: list[str]


Found = Definition | Server | Skipped | Leftover


def file_name(name: str) -> str:
    """A name that is safe as a file's name. It is unchanged if it already is."""
    if re.fullmatch(r"\w[\w.-]{0,99}", name) and name.lower() != "readme":
        return name
    words = "-".join(re.findall(r"\w+", name.lower()))[:60]
    return words if words not in ("", "readme") else f"imported-{words}".rstrip("-")
