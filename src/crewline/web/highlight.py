"""Highlights lines of code as HTML, and makes invisible characters visible."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, String
from pygments.util import ClassNotFound

_CLASSES = {
    Comment: "c",
    Keyword: "k",
    Name.Tag: "k",
    String: "s",
    Number: "n",
    Name.Function: "f",
    Name.Class: "f",
}
# Control characters, and marks that reorder or hide text. They can make code look unlike what it does.
_UNSEEN = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_MOST_TO_LEX = 150_000
_LONGEST_TO_LEX = 1000  # some lexers take quadratic time, or worse, in a line's length
_LONGEST_SHOWN = 5000


def visible(text: str) -> str:
    """One line, with an escape for each character that can't be seen."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1].replace("\\udc", "\\x"), text)


def highlighted(path: str, lines: list[str]) -> list[Markup]:
    """Each line as HTML. `lines` must start at the top of the file, or strings and comments are misread."""
    lines = [visible(_cut(line)) for line in lines]
    text = "\n".join(lines) + "\n"
    is_small = lines and len(text) <= _MOST_TO_LEX and max(map(len, lines)) <= _LONGEST_TO_LEX
    lexer = _lexer(PurePosixPath(path).name) if is_small else None
    tokens = [(kind, value) for _, kind, value in lexer.get_tokens_unprocessed(text)] if lexer else []
    if "".join(value for _, value in tokens) != text:  # a few lexers drop or add text
        return list(map(escape, lines))
    html = []
    for kind, value in tokens:
        name = next((name for parent, name in _CLASSES.items() if kind in parent), None)
        parts = str(escape(value)).split("\n")
        html.append(
            "\n".join(f'<span class="hl-{name}">{each}</span>' if name and each else each for each in parts)
        )
    return list(map(Markup, "".join(html).split("\n")[:-1]))


def _cut(line: str) -> str:
    more = len(line) - _LONGEST_SHOWN
    return f"{line[:_LONGEST_SHOWN]}… ({more:,} more characters)" if more > 0 else line


@lru_cache(maxsize=1024)
def _lexer(name: str) -> Lexer | None:
    try:
        return get_lexer_for_filename(name)
    except ClassNotFound:
        return None
