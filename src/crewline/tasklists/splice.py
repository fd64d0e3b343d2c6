"""Replaces parts of a file, and leaves every other byte as it is."""

import codecs
from collections.abc import Iterable

from crewline.model.filetext import decode

Edit = tuple[int, int, str]
"""The start and the end of what to replace, as offsets in the decoded text, and what goes there."""


def splice(data: bytes, start: int, end: int, new: str) -> bytes:
    return splice_all(data, [(start, end, new)])


def splice_all(data: bytes, edits: Iterable[Edit]) -> bytes:
    text = decode(data, None)
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode()
