"""YAML text as a tree that knows its lines and keeps every scalar as it was typed.

The tree is built from the parser's events. A YAML loader would turn the id `1.10` into 1.1, and would
expand aliases and nesting without a bound.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from crewline.model.errors import BadInput

MAX_DEPTH = 40
MAX_VALUES = 20_000
_QUOTE = "Put the value in quotes."


@lru_cache(maxsize=1024)  # a crew's files have few keys, which are compared thousands of times
def fold(word: str) -> str:
    """A key without its letter case and separators, for comparing spellings."""
    return "".join(word.lower().split()).replace("_", "").replace("-", "")


@dataclass(frozen=True, slots=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    file: str | None
    line: int
    """For the value of a key, the key's line."""
    plain: bool = False
    """A scalar with no quotes, which may therefore mean null, a number or a boolean."""
    start: int = 0
    end: int = 0
    """`start` and `end` are the node's offsets in the parsed text."""

    @property
    def null(self) -> bool:
        return self.plain and self.value in ("", "~", "null", "Null", "NULL")

    @property
    def entries(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else []

    def get(self, key: str) -> "Node | None":
        near = (node for typed, node in self.entries.items() if fold(typed) == fold(key))
        return self.entries.get(key) or next(near, None)

    def at(self, *path: str | int) -> "Node":
        """The node at this path, or the last one on the way there: a default has no line of its own."""
        node = self
        for part in path:
            if isinstance(part, str):
                child = node.get(part)
            else:
                child = node.items[part] if part < len(node.items) else None
            if child is None:
                break
            node = child
        return node

    def error(self, message: str) -> BadInput:
        return BadInput(message, self.file, self.line)


@lru_cache(maxsize=128)  # the parser is slow, and a process may load the crew several times
def parse(text: str, file: str | None, first_line: int = 1) -> Node:
    """The one document in `text`. If there is none, a null."""
    try:
        return _Builder(text, file, first_line).document()
    except MarkedYAMLError as error:
        raise _explained(error, text, file, first_line) from None
    except ReaderError as error:
        line = first_line + text.count("\n", 0, error.position)
        raise BadInput(
            f"YAML can't contain the control character {chr(error.character)!r}.", file, line
        ) from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        # The parser lets the last three out for an escape beyond Unicode and an unknown %YAML version.
        raise BadInput(f"invalid YAML: {error}", file, first_line) from None


def _explained(error: MarkedYAMLError, text: str, file: str | None, first_line: int) -> BadInput:
    if pasted := re.search(r"(?m)^ *(?:[\w-]+:|-)?\xa0", text):
        line = first_line + text.count("\n", 0, pasted.start())
        return BadInput("invalid YAML: this line has a no-break space. Type a plain space.", file, line)
    problem, context = str(error.problem), str(error.context or "")
    # An unclosed quote or bracket is noticed lines later; the place to fix is where it opens.
    opened = any(word in context for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if opened and error.context_mark else error.problem_mark
    if text[error.problem_mark.index :].startswith("\t"):
        problem = "a tab is used as indentation or as a separator. Use spaces"
    elif "mapping values" in problem:
        problem += '. Check the indentation, and put a value that contains ": " in quotes'
    elif context:
        problem = f"{context}, {problem}"
    return BadInput(f"invalid YAML: {problem}.", file, first_line + mark.line)


class _Builder:
    def __init__(self, text: str, file: str | None, first_line: int) -> None:
        self._text = text
        self._file = file
        self._first_line = first_line
        self._events: Iterator[events.Event] = YAML(typ="safe", pure=True).parse(text)
        self._anchors: dict[str, tuple[Node, int, int]] = {}
        """Each anchor's node, with the number of values and the depth that an alias of it adds."""
        self._values = 0
        self._deepest = 0

    def document(self) -> Node:
        nodes = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, events.DocumentStartEvent)
        ]
        filled = [node for node in nodes if not node.null]
        if len(filled) > 1:
            raise filled[1].error('a second YAML document starts here. Remove the "---" above it.')
        return filled[0] if filled else Node("", self._file, self._first_line, plain=True)

    def _node(self, event: events.Event, depth: int) -> Node:
        assert isinstance(event, events.NodeEvent)
        start, end = event.start_mark, event.end_mark
        node = Node("", self._file, self._first_line + start.line, start=start.index, end=end.index)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise node.error(f'"*{event.anchor}" is read as a YAML alias, and has no anchor. {_QUOTE}')
            target, values, height = self._anchors[event.anchor]
            self._count(node, values, depth + height)
            return replace(node, value=target.value, plain=target.plain)
        tag = getattr(event, "tag", None)
        if tag is not None and not tag.startswith("tag:yaml.org,2002:"):
            # Ignoring it would turn the command `! grep TODO` into its opposite.
            raise node.error(f'a leading "!" is read as a YAML tag. {_QUOTE}')

        values_before, deepest_before, self._deepest = self._values, self._deepest, 0
        self._count(node, 1, depth)
        if isinstance(event, events.ScalarEvent):
            self._count(node, len(event.value) // 100, depth)  # so that aliases can't multiply a long text
            node = replace(node, value=event.value, plain=not event.style and tag is None)
        elif isinstance(event, events.SequenceStartEvent):
            node = replace(node, value=list(self._children(depth)))
        else:
            node = replace(node, value=self._entries(depth))
        if event.anchor:
            self._anchors[event.anchor] = (node, self._values - values_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return node

    def _count(self, node: Node, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise node.error(f"the YAML is nested more than {MAX_DEPTH} levels deep.")
        if self._values > MAX_VALUES:
            raise node.error(
                f"the YAML is too large: over {MAX_VALUES:,} values, counting what aliases repeat."
            )

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), events.CollectionEndEvent):
            yield self._node(event, depth + 1)

    def _entries(self, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        children = self._children(depth)
        for key in children:
            if not isinstance(key.value, str):
                raise key.error(f'a key must be text; a leading "{{{{" is read as one. {_QUOTE}')
            value = replace(next(children), line=key.line)
            if value.plain and not value.value:
                # The parser's place for a missing value varies; ours is just after the colon.
                colon = self._text.find(":", key.end) + 1
                value = replace(value, start=colon, end=colon)
            if key.plain and key.value == "<<":
                for source in value.items or [value]:
                    merged = source.entries | merged
            elif key.value in entries:
                raise key.error(f'repeated key "{key.value}": it is also on line {entries[key.value].line}.')
            else:
                entries[key.value] = value
        return merged | entries


def quoted(text: str) -> str:
    """The text as a YAML string in quotes."""
    return "'" + text.replace("'", "''") + "'" if text.isprintable() else json.dumps(text)
