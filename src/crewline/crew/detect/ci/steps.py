"""A step of a project's CI, whichever system runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crewline.model.errors import BadInput
from crewline.model.filetext import decode, with_lf
from crewline.model.syntax.yamltext import Node

UNKNOWN = "${UNKNOWN}"
"""Stands for a value that only the CI's server has."""
DEPLOYS = "it publishes or deploys"


@dataclass(frozen=True)
class Step:
    file: str
    line: int
    script: str
    job: str = ""
    """Steps with the same job run one after another, in one folder."""
    dir: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    obstacle: str = ""
    """Why it can't be taken."""
    services: tuple[str, ...] = ()
    varies: bool = False
    """It differs between the jobs of a matrix."""


def read(top: Path, name: str) -> str:
    try:
        return with_lf(decode((top / name).read_bytes(), name))
    except OSError as error:
        raise BadInput(f"can't be read: {error.strerror}.", name) from None


def child(node: Node, *path: str) -> Node:
    """A missing one reads as empty."""
    for key in path:
        node = node.entries.get(key) or Node("", node.file, node.line, plain=True)
    return node


def text(node: Node, *path: str) -> str:
    value = child(node, *path).value
    return value if isinstance(value, str) else ""


def names(node: Node) -> list[str]:
    """Of a value that may be one name, a list or a mapping."""
    return list(node.entries) or [name for each in node.items or [node] if (name := text(each))]


def first_line(node: Node, source: str) -> int:
    """A block's text starts below its key."""
    return node.line + source.startswith(("|", ">"), node.start)
