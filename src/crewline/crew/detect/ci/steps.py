"""A step of a project's CI, whichever system runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crewline.model.errors import BadInput
from crewline.model.filetext import decode, with_lf
from crewline.model.syntax.yamltext import Node

UNKNOWN = "${UNKNOWN}"
"""Stands for a value that only the CI server knows."""

# Reasons to leave a step out, as the user sees them.
DEPLOYS = "it publishes or deploys"
MAY_FAIL = "CI lets it fail"
NEEDS_SECRET = "it needs a secret"
NEEDS_SERVICE = "it needs the service"
NOT_ON_PUSH = "it does not run on a push or a pull request"
OTHER_SYSTEM = "it runs on another operating system"


@dataclass(frozen=True)
class CiStep:
    file: str
    line: int
    script: str
    job: str = ""
    """Steps with the same job run one after another, in one folder."""
    dir: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    obstacle: str = ""
    """Why the step can't be used. Empty if it can."""
    services: tuple[str, ...] = ()
    varies: bool = False
    """It differs between the jobs of a matrix."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def read(top: Path, name: str) -> str:
    try:
        return with_lf(decode((top / name).read_bytes(), name))
    except OSError as error:
        raise BadInput(f"can't be read: {error.strerror}.", name) from None


def child(node: Node, *path: str) -> Node:
    """The node at this path of keys. A missing key gives an empty node."""
    for key in path:
        node = node.entries.get(key) or Node("", node.file, node.line, plain=True)
    return node


def text(node: Node, *path: str) -> str:
    """The string at this path of keys, or "" if there is none."""
    value = child(node, *path).value
    return value if isinstance(value, str) else ""


def names(node: Node) -> list[str]:
    """The names in a value that may be one name, a list or a mapping."""
    return list(node.entries) or [name for each in node.items or [node] if (name := text(each))]


def first_line(node: Node, source: str) -> int:
    """The line on which a value's text starts. For a `|` or `>` block, that is the line below its key."""
    return node.line + source.startswith(("|", ">"), node.start)
