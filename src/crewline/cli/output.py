"""Printing. Text from agents and files is always shown as text, never as markup."""

import json
import sys
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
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


def table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """Only the last column gives way in a narrow terminal."""
    made = Table(box=None, pad_edge=False, header_style="dim", show_header=any(headings))
    for position, heading in enumerate(headings, start=1):
        made.add_column(heading, no_wrap=position < len(headings))
    for row in rows:
        made.add_row(*(Text(plain(cell)) if isinstance(cell, str) else cell for cell in row))
    return made


def print_table(out: Console, headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    with out.capture() as captured:
        out.print(table(headings, rows))
    out.file.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def print_diff(out: Console, patch: str) -> None:
    from rich.syntax import Syntax

    out.print(Syntax(plain(patch).rstrip(), "diff", theme="ansi_dark", word_wrap=True))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
