"""A Markdown file with YAML between two `---` lines at its top."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from crewline.model.errors import BadInput
from crewline.model.filetext import with_lf
from crewline.model.forms import near_miss
from crewline.model.yamltext import Node, fold, parse

_MAX_YAML = 64 * 1024
_LINE_START = r"(?:^|(?<=[\r\n]))"
_LINE_END = r"[^\S\r\n]*+(?:\r\n|\r|\n|\Z)"
_OPENING = rf"(\s*+)(-{{3,}}+|\+\+\+)(?:ya?ml)?{_LINE_END}"
# Descriptions written for Claude Code often hold a sample dialogue, with no indentation.
_SPEAKERS = ("user", "assistant")


@dataclass(frozen=True)
class Page:
    head: Node
    """The front matter: a null if it is empty or missing."""
    span: tuple[int, int] | None
    """Where the YAML lies in the text, without the `---` lines."""
    body: str
    """With LF line endings."""
    body_line: int


def split(text: str, file: str | None, keys: Collection[str], prose: str) -> Page:
    """`prose` is the one of `keys` whose value people write as a sentence, with no thought of YAML."""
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
    try:
        head = parse(yaml, file, line + 1)
    except BadInput:
        span = _prose_span(yaml, keys, prose)
        if span is None or _holds_key(yaml[span[0] : span[1]], keys):
            raise
        head = _parse_around(yaml, span, prose, file, line + 1)
    if not head.null and not isinstance(head.value, dict):
        raise head.error('the front matter must be "key: value" lines, with a space after each colon.')
    body_line = with_lf(text[: closing.end()]).count("\n") + 1
    return Page(head, (opening.end(), closing.start()), with_lf(text[closing.end() :]), body_line)


def ours(head: Node, keys: Collection[str], lookalikes: Mapping[str, str | None]) -> Node:
    """The front matter without other tools' keys. A slip of one of `keys` is an error.

    `lookalikes` settles what spelling can't: the key that a word stands for, or None for another tool's.
    """
    folded = {fold(key) for key in keys}
    settled = {fold(word): key for word, key in lookalikes.items()}
    kept = {}
    for typed, node in head.entries.items():
        if fold(typed) in folded:
            kept[typed] = node
        elif meant := settled[fold(typed)] if fold(typed) in settled else near_miss(typed, keys):
            raise node.error(f'unknown key "{typed}". Did you mean "{meant}"?')
    return replace(head, value=kept, plain=False)


def _prose_span(yaml: str, keys: Collection[str], prose: str) -> tuple[int, int] | None:
    start = None
    for match in re.finditer(rf"{_LINE_START}([A-Za-z][\w-]*+)[ \t]*+:", yaml):
        word = match[1]
        if start is None:
            start = match.end() if fold(word) == prose else None
        elif (word[0].islower() and word not in _SPEAKERS) or _resembles(word, keys):
            return start, match.start()
    if start is None:
        return None
    return start, len(yaml)


def _resembles(word: str, keys: Collection[str]) -> bool:
    return fold(word) in map(fold, keys) or near_miss(word, keys) is not None


def _holds_key(prose: str, keys: Collection[str]) -> bool:
    """A key with a stray indent or no colon must not vanish into the prose above it."""
    return any(_resembles(word, keys) for word in re.findall(r"[\r\n][ \t]*+([\w-]++)[ \t]*+[:=\[]", prose))


def _parse_around(yaml: str, span: tuple[int, int], prose: str, file: str | None, line: int) -> Node:
    """Take the prose as typed. It is blanked, not cut, so that every other line and offset stays true."""
    start, end = span
    head = parse(yaml[:start] + re.sub(r"[^\r\n]", " ", yaml[start:end]) + yaml[end:], file, line)
    text = with_lf(yaml[start:end]).strip()
    entries = {
        key: replace(node, value=text, plain=False) if fold(key) == prose else node
        for key, node in head.entries.items()
    }
    return replace(head, value=entries)
