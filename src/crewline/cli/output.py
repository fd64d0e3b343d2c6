"""Printing. Text from agents and files is always shown as text, never as markup."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from crewline.model.text import plain

_GAP = 2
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


def table(out: Console, headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Segments:
    """Only the last column gives way in a narrow terminal. rich's own table takes 2 ms for each row."""
    cells = [[Text(heading, style="dim") for heading in headings]] if any(headings) else []
    cells += [[Text(plain(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)][:-1]
    widths.append(max(out.width - sum(widths) - _GAP * len(widths), 1))
    return Segments(piece for row in cells for piece in _row(out, row, widths))


def _width(cell: Text) -> int:
    return max(map(cell_len, cell.plain.expandtabs().split("\n")))


def _lines(out: Console, cell: Text, width: int) -> Iterable[Text]:
    fits = cell.plain.isprintable() and cell.cell_len <= width
    return [cell] if fits else cell.wrap(out, width, overflow="ellipsis")


def _row(out: Console, row: Sequence[Text], widths: Sequence[int]) -> Iterator[Segment]:
    folded = (_lines(out, cell, width) for cell, width in zip(row, widths, strict=True))
    for line in zip_longest(*folded, fillvalue=Text()):
        space = 0
        for part, width in zip(line, widths, strict=True):
            if part:
                yield Segment(" " * space)
                yield from Segment.apply_style(part.render(out), out.get_style(part.style) or None)
                space = 0
            space += width - part.cell_len + _GAP
        yield Segment.line()


def print_table(out: Console, headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    with out.capture() as captured:
        out.print(table(out, headings, rows))
    out.file.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def print_diff(out: Console, patch: str) -> None:
    from rich.syntax import Syntax

    out.print(Syntax(plain(patch).rstrip(), "diff", theme="ansi_dark", word_wrap=True))


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2))
