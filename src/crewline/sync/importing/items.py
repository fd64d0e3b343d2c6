"""What is found in other tools' files, and how it is written in `.ai/`."""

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
    kind: Kind
    name: str
    origin: str
    body: str
    head: dict[str, str | list[str] | None] = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    """Other files whose text it holds."""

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
    origin: str
    reason: str
    name: str = ""
    lost: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    """These three are as in an addition, for what `.ai/` already has."""


@dataclass
class Leftover:
    """What a settings file holds besides roles, commands and servers."""

    origin: str
    lost: list[str]


Found = Definition | Server | Skipped | Leftover


def file_name(name: str) -> str:
    """As typed, if it can be one part of a path."""
    if re.fullmatch(r"\w[\w.-]{0,99}", name) and name.lower() != "readme":
        return name
    words = "-".join(re.findall(r"\w+", name.lower()))[:60]
    return words if words not in ("", "readme") else f"imported-{words}".rstrip("-")
