"""Reads the manual's Markdown files."""

from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

TOP = Path(__file__).resolve().parents[2]
_PARSER = MarkdownIt("commonmark").enable("table")


@dataclass(frozen=True)
class Block:
    """A fenced block. `line` is the number of its opening fence, from 1."""

    line: int
    section: int
    language: str
    text: str


def _tokens(file):
    return _PARSER.parse(file.read_text(encoding="utf-8"))


def blocks(file):
    found, section = [], 0
    for token in _tokens(file):
        if token.type == "heading_open":
            section += 1
        elif token.type == "fence":
            found.append(Block(token.map[0] + 1, section, token.info, token.content))
    return found


def links(file):
    """The targets of its links and pictures."""
    inline = (child for token in _tokens(file) for child in token.children or ())
    return [target for token in inline if (target := token.attrGet("href") or token.attrGet("src"))]


def anchors(file):
    """The anchors that GitHub gives its headings."""
    tokens, found = _tokens(file), []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            parts = tokens[index + 1].children
            title = "".join(part.content for part in parts if part.type in ("text", "code_inline")).lower()
            slug = "".join(char for char in title if char.isalnum() or char in " -_").replace(" ", "-")
            repeats = (f"{slug}-{number}" for number in range(1, len(found) + 1))
            found.append(next(each for each in (slug, *repeats) if each not in found))
    return found
