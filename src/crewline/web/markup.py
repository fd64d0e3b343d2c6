"""Renders Markdown from agents and issues as HTML that can't run or fetch anything."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from crewline.model.text import plain


class _Inert(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://"))


# An image would be fetched, and a reference is text that the reader would never see.
_MARKDOWN = _Inert("commonmark", {"html": False}).enable("table").disable(["image", "reference"])


def document(text: str) -> Markup:
    return Markup(_MARKDOWN.render(plain(text)))
