"""Renders an agent's Markdown in a terminal, with no control codes and no hidden text."""

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown

from crewline.model.text import plain

# Each of these would keep some of the text from the person who approves it.
_HIDING = ("link", "image", "autolink", "reference", "entity", "escape", "html_block", "html_inline")


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class SafeMarkdown(Markdown):
    elements = Markdown.elements | {"heading_open": _LeftHeading}

    def __init__(self, text: str, *, has_commands: bool = False) -> None:
        """`has_commands` turns emphasis off, since `*` and `_` are literal in commands and globs."""
        super().__init__("", code_theme="ansi_dark", hyperlinks=False)
        off = [*_HIDING, *(("emphasis",) if has_commands else ())]
        self.parsed = MarkdownIt().enable("table").disable(off).parse(plain(text))
        for token in self.parsed:
            for child in token.children or ():
                if child.type == "softbreak":
                    child.type = "hardbreak"
