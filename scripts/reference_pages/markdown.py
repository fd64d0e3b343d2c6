"""Markdown from docstrings."""

import inspect
from collections.abc import Iterable, Sequence

UNDESCRIBED = "(no description)"
"""Takes the place of a missing docstring, so that a test can find it."""


def prose(docstring: str | None) -> str:
    return inspect.cleandoc(docstring or "") or UNDESCRIBED


def code(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table without the columns that are empty in every row."""
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    top, *body = (f"| {' | '.join(map(_cell, row))} |" for row in zip(*columns, strict=True))
    return "\n".join([top, "|---" * len(columns) + "|", *body])


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")
