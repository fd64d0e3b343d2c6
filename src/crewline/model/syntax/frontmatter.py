"""A Markdown file with YAML between two `---` lines at its top."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.model.syntax.forms import near_miss
from crewline.model.syntax.yamltext import Node, fold, parse

_MAX_YAML = 64 * 1024
_LINE_START = r"(?:^|(?<=[\r\n]))"
_LINE_END = r"[^\S\r\n]*+(?:\r\n|\r|\n|\Z)"
_OPENING = rf"(\s*+)(-{{3,}}+|\+\+\+)(?:ya?ml)?{_LINE_END}"
_KEY = rf"{_LINE_START}([A-Za-z][\w-]*+)[ \t]*+:"
# Descriptions written for Claude Code often hold a sample dialogue, with no indentation.
_SPEAKERS = ("user", "assistant")
_COMMON = ("name", "tools", "model", "color")
_INDENT = r"(?m)^[ \t]+"


@dataclass(frozen=True)
class Page:
    head: Node
    """The front matter: a null if it is empty or missing."""
    span: tuple[int, int] | None
    """The offsets of the YAML in the text, without the `---` lines."""
    body: str
    """With LF line endings."""
    body_line: int


def split(text: str, file: str | None, keys: Collection[str], prose: str, *, shared: bool = False) -> Page:
    """Split a file into its front matter and its body.

    `prose` is the one of `keys` whose value people write as a sentence, with no thought of YAML.
    In a file that is `shared` with other tools, the values of their keys need not be YAML either.
    """
    opening = re.match(_OPENING, text)
    if opening is None:
        return Page(Node("", file, 1, plain=True), None, with_lf(text), 1)
    line = with_lf(opening[1]).count("\n") + 1
    if opening[2] == "+++":
        raise BadInput('TOML front matter is not read. Write it as YAML, between "---" lines.', file, line)
    indent = with_lf(opening[1]).rpartition("\n")[2]
    fence = re.compile(rf"{_LINE_START}(?:{re.escape(indent)})?(?:-{{3,}}+|\.\.\.){_LINE_END}")
    closing = fence.search(text, opening.end())
    if closing is None:
        raise BadInput('the front matter that starts here is never closed. End it with "---".', file, line)

    yaml = text[opening.end() : closing.start()]
    if len(yaml) > _MAX_YAML:
        raise BadInput("the front matter is larger than 64 KB. Move the long text to the body.", file, line)
    if shared:
        yaml = _without_broken(yaml, keys)
    try:
        head = parse(yaml, file, line + 1)
    except BadInput:
        span = _prose_span(yaml, keys, prose)
        if span is None or _contains_key(yaml[span[0] : span[1]], keys):
            raise
        head = _parse_around(yaml, span, prose, file, line + 1)
    if not head.null and not isinstance(head.value, dict):
        raise head.error('the front matter must be "key: value" lines, with a space after each colon.')
    body_line = with_lf(text[: closing.end()]).count("\n") + 1
    return Page(head, (opening.end(), closing.start()), with_lf(text[closing.end() :]), body_line)


def split_loosely(text: str, file: str | None, prose: Collection[str] = ("description",)) -> Page:
    """Split another tool's file, whose front matter may be invalid.

    A value that is not YAML is taken as typed.
    Of a repeated key, the last counts.
    A `---` with no keys under it is part of the body.
    """
    text = with_lf(text)
    whole = Page(Node("", file, 1, plain=True), None, text, 1)
    opening = re.match(_OPENING, text)
    fence = re.compile(rf"{_LINE_START}(?:-{{3,}}+|\.\.\.){_LINE_END}")
    closing = opening and fence.search(text, opening.end())
    if not opening or not closing or closing.start() > _MAX_YAML:
        return whole
    yaml, line = text[opening.end() : closing.start()], opening[0].count("\n") + 1
    try:
        head = parse(yaml, file, line)
    except BadInput:
        head = Node(_entries(yaml, prose, file, line), file, line)
    if yaml.strip() and not head.entries and not re.search(r"(?m)^#? ?[\w-]+:", yaml):
        return whole
    for key in prose:  # `[file]` is a hint, not a list
        if (node := head.get(key)) and not isinstance(node.value, str):
            head = replace(head, value=head.entries | _entries(yaml, prose, file, line, only=key))
    body_line = text.count("\n", 0, closing.end()) + 1
    return Page(head, None, text[closing.end() :], body_line)


def _entries(
    yaml: str, prose: Collection[str], file: str | None, line: int, only: str = ""
) -> dict[str, Node]:
    """Reads each top-level key alone, so that one broken value costs no other."""
    starts: list[re.Match[str]] = []
    for match in re.finditer(r"(?m)^([A-Za-z][\w-]*+)[ \t]*+:(?!//)", yaml):
        is_key = (match[1][0].islower() and match[1] not in _SPEAKERS) or fold(match[1]) in _COMMON
        if is_key or not starts or fold(starts[-1][1]) != "description":
            starts.append(match)
    entries: dict[str, Node] = {}
    for match, end in zip(starts, [*(each.start() for each in starts[1:]), len(yaml)], strict=False):
        key, typed = match[1], yaml[match.end() : end]
        if only and fold(key) != fold(only):
            continue
        at = line + yaml.count("\n", 0, match.start())
        is_prose = fold(key) in map(fold, prose)
        spaced = re.sub(_INDENT, lambda run: run[0].expandtabs(2), typed)
        try:
            node = parse(f"key: {spaced}", file, at).at("key")
        except BadInput:
            node = None
        if node is None or (is_prose and not isinstance(node.value, str)):
            lines = [each.strip().removeprefix("- ") for each in typed.strip().splitlines()]
            text = typed.strip() if is_prose else "\n".join(lines).removeprefix("[").removesuffix("]")
            node = Node(text, file, at)
        entries[key] = node
    return entries


def own_keys(head: Node, keys: Collection[str], lookalikes: Mapping[str, str | None]) -> Node:
    """The front matter without other tools' keys. A misspelling of one of `keys` is an error.

    `lookalikes` maps a word to the key that was meant, or to None if the word is another tool's key.
    """
    folded = {fold(key) for key in keys}
    settled = {fold(word): key for word, key in lookalikes.items()}
    kept = {}
    for typed, node in head.entries.items():
        if fold(typed) in folded:
            kept[typed] = node
            continue
        meant = settled[fold(typed)] if fold(typed) in settled else near_miss(typed, keys)
        if meant:
            raise node.error(f'unknown key "{typed}". Did you mean "{meant}"?')
    return replace(head, value=kept, plain=False)


def _prose_span(yaml: str, keys: Collection[str], prose: str) -> tuple[int, int] | None:
    """The offsets in the YAML of the value of the key `prose`."""
    start = None
    for match in re.finditer(_KEY, yaml):
        if start is None:
            start = match.end() if fold(match[1]) == prose else None
        elif _is_key(match[1], keys):
            return start, match.start()
    if start is None:
        return None
    return start, len(yaml)


def _without_broken(yaml: str, keys: Collection[str]) -> str:
    """Blanks each other tool's key whose value is not YAML."""
    starts = [match for match in re.finditer(_KEY, yaml) if _is_key(match[1], keys)]
    for match, end in zip(starts, [*(each.start() for each in starts[1:]), len(yaml)], strict=False):
        entry = yaml[match.start() : end]
        if _resembles(match[1], keys) or _contains_key(entry, keys):
            continue
        try:
            parse(entry, None)
        except BadInput:
            yaml = yaml[: match.start()] + re.sub(r"[^\r\n]", " ", entry) + yaml[end:]
    return yaml


def _is_key(word: str, keys: Collection[str]) -> bool:
    """Whether a word at the start of a line is a key, rather than prose."""
    return (word[0].islower() and word not in _SPEAKERS) or _resembles(word, keys)


def _resembles(word: str, keys: Collection[str]) -> bool:
    return fold(word) in map(fold, keys) or near_miss(word, keys) is not None


def _contains_key(prose: str, keys: Collection[str]) -> bool:
    """Whether prose contains one of `keys` with a stray indent or no colon. That key must not be lost."""
    return any(_resembles(word, keys) for word in re.findall(r"[\r\n][ \t]*+([\w-]++)[ \t]*+[:=\[]", prose))


def _parse_around(yaml: str, span: tuple[int, int], prose: str, file: str | None, line: int) -> Node:
    """Parse the YAML round the prose at `span`, and take the prose as typed.

    The prose is blanked, not cut, so that every other line and offset stays true.
    """
    start, end = span
    head = parse(yaml[:start] + re.sub(r"[^\r\n]", " ", yaml[start:end]) + yaml[end:], file, line)
    text = with_lf(yaml[start:end]).strip()
    entries = {
        key: replace(node, value=text, plain=False) if fold(key) == prose else node
        for key, node in head.entries.items()
    }
    return replace(head, value=entries)
