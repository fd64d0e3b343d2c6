"""An edit that leaves every other byte of a file as it is."""

import codecs

from crewline.model.filetext import decode


def splice(data: bytes, start: int, end: int, new: str) -> bytes:
    """`start` and `end` are offsets in the decoded text."""
    text = decode(data, None)
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return mark + (text[:start] + new + text[end:]).encode()
