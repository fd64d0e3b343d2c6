"""Changes single modes of a file such as .roomodes, which is YAML or JSON."""

import io
import re
from collections.abc import Mapping
from textwrap import indent

from pydantic import JsonValue
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.scalarstring import LiteralScalarString

from crewline.sync.jsonc import JsonMembers
from crewline.sync.marks import newline_of

_KEY = "customModes"
_JSON = JsonMembers(_KEY, named_by="slug")


class Modes:
    """The modes of Roo Code's format. YAML is edited as text, to keep comments and layout."""

    def read(self, text: str) -> dict[str, JsonValue]:
        if text.lstrip().startswith("{"):
            return _JSON.read(text)
        try:
            document = YAML(typ="safe", pure=True).load(text) or {}
        except YAMLError:
            raise ValueError("it is not valid YAML") from None
        modes = (document.get(_KEY) or []) if isinstance(document, dict) else None
        if not isinstance(modes, list) or not all(isinstance(mode, dict) for mode in modes):
            raise ValueError(f'"{_KEY}" is not a list of modes')
        return {str(mode.get("slug")): mode for mode in modes}

    def edit(self, text: str, changes: Mapping[str, JsonValue]) -> str:
        if text.lstrip().startswith("{"):
            return _JSON.edit(text, changes)
        newline = newline_of(text)
        if text and not text.endswith("\n"):
            text += newline
        text = re.sub(rf"(?m)^({_KEY}:) *(\[ *\]|null|~)", r"\1", text)
        if (modes := _child(YAML(typ="safe", pure=True).compose(text), _KEY)) is None:
            text += f"{_KEY}:{newline}"
        spans: dict[str, tuple[int, int]] = {}
        if isinstance(modes, SequenceNode):
            if modes.flow_style:
                raise ValueError(
                    f'"{_KEY}" is written in brackets. Rewrite it as a list with a dash before each mode'
                )
            margin, end = " " * modes.start_mark.column, 0
            for mode in modes.value:
                start = text.rfind("\n", 0, text.rfind("-", 0, mode.start_mark.index)) + 1
                end = text.index("\n", len(text[: _end(mode)].rstrip())) + 1
                spans[str(getattr(_child(mode, "slug"), "value", None))] = start, end
        elif line := re.search(rf"(?m)^[\"']?{_KEY}.*\n", text):
            margin, end = "  ", line.end()
        else:
            raise ValueError(f'"{_KEY}" is not at the start of a line')

        def mode_text(name: str) -> str:
            # By default `indent` skips a line of spaces, but in a block of text such a line is content.
            return indent(_as_yaml(changes[name]), margin, lambda line: line != "\n").replace("\n", newline)

        text = text[:end] + "".join(mode_text(name) for name in changes if name not in spans) + text[end:]
        for name, (start, end) in reversed(spans.items()):
            if name in changes:
                text = text[:start] + mode_text(name) + text[end:]
        return text


def _child(node: Node | None, key: str) -> Node | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((value for name, value in pairs if name.value == key), None)


def _end(node: Node) -> int:
    """The end of a node's last value. A block's own end mark comes after the comments that follow it."""
    if isinstance(node, ScalarNode) or getattr(node, "flow_style", False):
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1])


def _as_yaml(mode: JsonValue) -> str:
    """A mode as a YAML list item. None, which removes a mode, gives an empty string."""
    if not isinstance(mode, dict):
        return ""
    yaml, stream = YAML(), io.StringIO()
    yaml.width = 1_000_000
    yaml.dump(
        [{key: LiteralScalarString(str(each)) if _is_prose(each) else each for key, each in mode.items()}],
        stream,
    )
    return stream.getvalue()


def _is_prose(value: JsonValue) -> bool:
    return isinstance(value, str) and "\n" in value and value.replace("\n", "").isprintable()
