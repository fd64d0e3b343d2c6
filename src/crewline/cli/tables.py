"""Tables that stay readable in a narrow terminal. rich's own table takes 2 ms for each row."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from crewline.model.text import plain

_GAP = 2
_NARROWEST_FOLD = 16


def print_table(out: Console, headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    with out.capture() as captured:
        out.print(table_of(out, headings, rows))
    out.file.writelines(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def table_of(out: Console, headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Segments:
    """Lay the rows out in the first of these ways that fits the console.

    1. In columns, of which only the last is folded.
    2. With the last cell below the rest of its row.
    3. With no columns, and each cell after its heading.
    """
    body = [[Text(plain(cell)) if isinstance(cell, str) else cell for cell in row] for row in rows]
    cells = [[Text(heading, style="dim") for heading in headings], *body]
    *widths, last_width = (max(map(_width, column)) for column in zip(*cells, strict=True))
    used = sum(widths) + _GAP * len(widths)
    if out.width - used >= min(last_width, _NARROWEST_FOLD, out.width // 3):
        lines = [_row(out, row, [*widths, max(out.width - used, 1)]) for row in cells]
    elif used - _GAP <= out.width:
        lines = [part for row in cells for part in (_row(out, row[:-1], widths), _indented(out, row[-1]))]
    else:
        lines = [_labelled(out, headings, row) for row in body]
    return Segments(piece for line in lines for piece in line)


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


def _indented(out: Console, cell: Text) -> Iterator[Segment]:
    if cell:
        yield from _row(out, [Text(), cell], [0, max(out.width - _GAP, 1)])


def _labelled(out: Console, headings: Sequence[str], row: Sequence[Text]) -> Iterator[Segment]:
    """The first cell on a line of its own. Below it, as many `heading: cell` on each line as fit."""
    yield from _row(out, row[:1], [out.width])
    line = Text()
    for heading, cell in zip(headings[1:], row[1:], strict=True):
        if not cell:
            continue
        fact = Text.assemble((f"{heading}: " if heading else "", "dim"), cell)
        if line and line.cell_len + fact.cell_len + 2 * _GAP > out.width:
            yield from _indented(out, line)
            line = Text()
        line = Text.assemble(line, " " * _GAP, fact) if line else fact
    yield from _indented(out, line)
