"""Cleans and shortens text from agents, commands and people, to store and show it."""

import re
import shlex

from crewline.model.base import Command

_CONTROL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """The text without control characters and escape sequences, which a terminal would act on."""
    return _CONTROL.sub("", text)


def texts(value: object) -> list[str]:
    """A list, one value or nothing, as a list of plain texts."""
    items = value if isinstance(value, list) else [value] if value else []
    return [plain(str(item)) for item in items]


def storable(text: str) -> str:
    """The text with `?` for each lone surrogate, which is how Python reads a byte that is not UTF-8."""
    return text.encode(errors="replace").decode()


def headline(text: str, width: int = 100) -> str:
    """The text's first line, cut to `width` characters."""
    line = plain(text).strip().partition("\n")[0].strip()
    return line if len(line) <= width else f"{line[: width - 1]}…"


def slug(text: object) -> str:
    """The first words, in any script, as one part of a path."""
    return "-".join(re.findall(r"\w+", headline(str(text)))[:6])[:60] or "unnamed"


def fenced(value: object, language: str = "") -> str:
    """The value in a Markdown code block that nothing inside it can close."""
    text = str(value)
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def last_lines(text: str, count: int) -> str:
    return "\n".join(text.strip().splitlines()[-count:])


def some(names: list[str], most: int = 8) -> str:
    """The first `most` names, and a count of the rest."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def typed(command: Command) -> str:
    """A command as a person would type it in a shell."""
    return command if isinstance(command, str) else shlex.join(command)
