"""Text from agents and issues as HTML in which nothing acts."""

import re

from markdown_it import MarkdownIt
from markupsafe import Markup

from crewline.model.text import plain, some

_MOST_DIFF_LINES = 3000
_KINDS = {"+": "added", "-": "removed", "@": "hunk", "d": "file"}


class _Inert(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://"))


# An image would be fetched, and a reference is text that the reader would never see.
_MARKDOWN = _Inert("commonmark", {"html": False}).enable("table").disable(["image", "reference"])


def document(text: str) -> Markup:
    return Markup(_MARKDOWN.render(plain(text)))


def files(patch: str) -> str:
    return some(re.findall(r'(?m)^diff --git .* "?b/(.*?)"?$', patch))


def diff_lines(patch: str) -> tuple[list[tuple[str, str]], int]:
    """Each line with its kind, and how many more there are."""
    lines = plain(patch).removesuffix("\n").split("\n")  # splitlines also breaks at U+2028, and git doesn't
    shown = [(_KINDS.get(line[:1], ""), line[:2000]) for line in lines[:_MOST_DIFF_LINES]]
    return shown, len(lines) - len(shown)
