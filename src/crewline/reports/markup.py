"""Builds Markdown in which text from agents and users can't act as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from crewline.model.text import plain

_HARMLESS_CODE = r"(?<!`)`[^`|<\[\\]+`(?!`)"
_MARKUP = re.compile(rf"({_HARMLESS_CODE})|[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")


def listed(heading: str, items: Sequence[str]) -> Iterator[str]:
    """A section with a bullet for each item. Nothing if there is no item."""
    if items:
        yield f"## {heading}"
        yield "\n".join(f"- {escaped(item)}" for item in items)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def code(text: str) -> str:
    """The text as a code span, with enough backticks that the text can't close it."""
    text = " ".join(plain(text).splitlines())
    ticks = "`" * max((len(each) + 1 for each in re.findall("`+", text)), default=1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def escaped(text: str) -> str:
    """The text on one line, with all markup escaped except simple code spans."""
    return _MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(plain(text).split()))
