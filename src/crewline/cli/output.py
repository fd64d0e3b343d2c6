"""Printing. Text from agents and files is always shown as text, never as markup."""

import json
import sys

from rich.console import Console
from rich.text import Text

from crewline.model.text import plain

_COLOURS = {
    "done": "green",
    "ok": "green",
    "running": "cyan",
    "waiting": "yellow",
    "interrupted": "yellow",
    "note": "yellow",
    "failed": "red",
    "problem": "red",
}


def console(*, stderr: bool = False) -> Console:
    # In a pipe, lines are never folded or cut.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 10_000
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def state(word: str) -> Text:
    return Text(word, style=_COLOURS.get(word, "dim"))


def print_diff(out: Console, patch: str) -> None:
    from rich.syntax import Syntax

    out.print(Syntax(plain(patch).rstrip(), "diff", theme="ansi_dark", word_wrap=True))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
