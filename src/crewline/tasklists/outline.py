"""Finds the title and the acceptance criteria in a task's Markdown."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from crewline.tasklists.words import CRITERIA

_LABEL = rf"(?i)[\W\d_]*+(?:{CRITERIA})[\W_]*+(?:\(.*\)\W*)?"
_TITLE_SEARCH_CHARS = 50_000
"""How many characters are searched for a title."""
_PARAGRAPH = 7
"""The heading level given to a label such as `**Acceptance criteria:**`, so that any heading ends it."""


@dataclass
class Outline:
    title: str = ""
    criteria: list[str] = field(default_factory=list)
    misplaced_front_matter: int | None = None
    """The line, from 0, of front matter that is not at the top of the file."""


@cache
def _parser() -> MarkdownIt:
    # Blocks are enough, and the inline rules are most of the cost.
    return MarkdownIt("commonmark").disable(["inline", "text_join"])


def is_criteria_label(line: str) -> bool:
    return re.fullmatch(_LABEL, line.strip()) is not None


def quoted_lines(text: str) -> set[int]:
    """The lines, from 0, of fenced code and of comments."""
    return {line for token in _quoted(text) if token.map for line in range(*token.map)}


def unclosed_blocks(text: str) -> list[tuple[int, int]]:
    """The first line, from 0, and the end of each fence or comment that nothing closes."""
    found = []
    for token in _quoted(text):
        start, end = token.map or (0, 0)
        if token.type == "fence":
            content_lines = len(token.content.removesuffix("\n").split("\n"))
            is_closed = end - start >= content_lines + 2
        else:
            is_closed = "-->" in token.content
        if not is_closed:
            found.append((start, end))
    return found


@lru_cache(maxsize=1)  # each format looks at the same text in turn
def _quoted(text: str) -> list[Token]:
    tokens = _parser().parse(text) if re.search("```|~~~|<!--", text) else []
    return [
        token
        for token in tokens
        if token.type == "fence" or (token.type == "html_block" and token.content.lstrip().startswith("<!--"))
    ]


def outline(body: str, label: str = _LABEL) -> Outline:
    """Parses a task's body. The criteria are the list under the heading or line that matches `label`.

    A nested item is part of the item above it.
    """
    found = Outline()
    if label == _LABEL and not re.search(f"(?i){CRITERIA}", body):
        body = body[:_TITLE_SEARCH_CHARS]  # the parser is slow on a long list, such as a pasted log
    tokens = _parser().parse(body.replace("\N{NO-BREAK SPACE}", " "))
    criteria_level: int | None = None
    items: list[list[str]] = []
    for index, token in enumerate(tokens):
        if token.type == "list_item_open" and token.level == 1 and criteria_level:
            items.append([])
        if token.type != "inline":
            continue
        opener, text = tokens[index - 1], token.content
        if opener.level > 0:
            if criteria_level and items:
                items[-1].append(" ".join(re.sub(r"^\[[ xX]?\](?:\s+|$)", "", text).split()))
            continue
        level = int(opener.tag[1]) if opener.type == "heading_open" else _PARAGRAPH
        if re.fullmatch(label, text):
            criteria_level = level
            continue
        if criteria_level and level <= criteria_level:
            criteria_level = None
        if level != _PARAGRAPH and not found.title:
            found.title = text
        after_rule = index > 1 and tokens[index - 2].type == "hr"
        if after_rule and opener.map and re.search(r"(?im)^(?:id|depends.?on):", text):
            found.misplaced_front_matter = found.misplaced_front_matter or opener.map[0]
    found.criteria = [text for parts in items if (text := "; ".join(filter(None, parts)))]
    return found


def criteria_like(text: str, old_text: str, old: list[str]) -> list[str]:
    """The criteria of an edited document, in any language: the list under the heading that had the `old`."""
    if found := outline(text).criteria:
        return found
    for heading in re.findall(r"(?m)^#+ +(.+?) *$", old_text)[::-1]:
        if set(old) & set(outline(old_text, re.escape(heading)).criteria):
            return outline(text, re.escape(heading)).criteria or old
    return old
