"""Changes single entries of a JSON file, and leaves its comments and layout as they are."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

from crewline.sync.marks import newline_of

_STRING = r'"(?>(?:[^"\\]|\\.)*)"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*(?s:.*?)\*/")
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_TOKEN = re.compile(rf'{_STRING}|[{{}}\[\]]|[^\s,:{{}}\[\]"]+')


@dataclass
class _Span:
    """Where a JSON value is in the text."""

    start: int
    """The start of its key, if it has one."""
    end: int
    key: str = ""
    inner: list["_Span"] = field(default_factory=list)


@dataclass(frozen=True)
class JsonMembers:
    """The entries of one top-level object or list in a JSON file, which may have comments."""

    key: str
    """The key of the object or list that contains the entries."""
    named_by: str | None = None
    """For entries in a list: the field that has each entry's name."""

    def read(self, text: str) -> dict[str, JsonValue]:
        document = json.loads(plain_json(text).strip() or "{}")
        empty: JsonValue = [] if self.named_by else {}
        entries = document.get(self.key, empty) if isinstance(document, dict) else None
        if not isinstance(entries, type(empty)):
            raise ValueError(f'"{self.key}" is not {"a list" if self.named_by else "an object"}')
        if isinstance(entries, list):
            return {self._name(each): each for each in entries}
        return dict(entries) if isinstance(entries, dict) else {}

    def edit(self, text: str, changes: Mapping[str, JsonValue]) -> str:
        if not plain_json(text).strip():
            text += "{}" + newline_of(text)
        for name, value in changes.items():
            if self._container(text) is None:
                text = _added(text, _outline(text), self.key, [] if self.named_by else {})
            text = self._changed(text, name, value)
        return text

    def _name(self, item: JsonValue) -> str:
        return str(item.get(self.named_by or "", "")) if isinstance(item, dict) else ""

    def _container(self, text: str) -> _Span | None:
        return {each.key: each for each in _outline(text).inner}.get(self.key)

    def _changed(self, text: str, name: str, value: JsonValue) -> str:
        container, strict, key = self._container(text), plain_json(text), None if self.named_by else name
        assert container is not None
        spans = {
            self._name(json.loads(strict[each.start : each.end])) if self.named_by else each.key: each
            for each in container.inner
        }
        if (span := spans.get(name)) is None:
            return _added(text, container, key, value)
        if value is None:
            return _removed(text, span)
        return (
            text[: span.start] + _entry_text(text, key, value, _indent(text, span.start)) + text[span.end :]
        )


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with each match, except strings, replaced by spaces."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def plain_json(text: str) -> str:
    """The text with comments and trailing commas replaced by spaces, so that all offsets stay the same."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _outline(text: str) -> _Span:
    tokens = _TOKEN.finditer(plain_json(text))
    return _span(next(tokens), tokens)


def _span(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Span:
    span = _Span(*first.span())
    if first[0] in ("{", "["):
        while (token := next(tokens))[0] not in ("}", "]"):
            inner = _span(next(tokens) if first[0] == "{" else token, tokens)
            if first[0] == "{":
                inner.start, inner.key = token.start(), json.loads(token[0])
            span.inner.append(inner)
        span.end = token.end()
    return span


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _indent_unit(text: str) -> str:
    """One level of indentation, as the file has it."""
    return found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "


def _entry_text(text: str, key: str | None, value: JsonValue, indent: str) -> str:
    """An entry as JSON text, in the file's indentation and line endings."""
    entry = json.dumps(value, indent=_indent_unit(text), ensure_ascii=False)
    if key is not None:
        entry = f"{json.dumps(key)}: {entry}"
    return entry.replace("\n", newline_of(text) + indent)


def _added(text: str, container: _Span, key: str | None, value: JsonValue) -> str:
    """The text with a new last entry in `container`."""
    newline, outer = newline_of(text), _indent(text, container.start)
    indent, close = outer + _indent_unit(text), container.end - 1
    at = len(text[:close].rstrip())
    tail = text[at:] if "\n" in text[at:close] else newline + outer + text[close:]
    head = text[:at]
    if container.inner and "," not in _blanked(_COMMENT, text)[(last := container.inner[-1].end) : close]:
        head = f"{head[:last]},{head[last:]}"
    return head + newline + indent + _entry_text(text, key, value, indent) + tail


def _removed(text: str, span: _Span) -> str:
    """The text without the entry, its comma and, if nothing else is on it, its line."""
    bare = _blanked(_COMMENT, text)
    head, tail = text[: span.start], text[span.end :]
    if comma := re.match(r"\s*,", bare[span.end :]):
        tail = tail[: comma.end() - 1] + tail[comma.end() :]
    elif (before := bare[: span.start].rstrip()).endswith(","):
        head = head[: len(before) - 1] + head[len(before) :]
    if re.match(r"[ \t]*\r?\n", tail):
        head = re.sub(r"\r?\n[ \t]*\Z", "", head)
    return head + tail
