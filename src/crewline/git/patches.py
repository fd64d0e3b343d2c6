"""Parses a patch made with `-U0` into its added and removed lines."""

import codecs
import os
import re
from collections.abc import Iterator
from typing import NamedTuple


class EditedLine(NamedTuple):
    path: str
    """The path after the change. For a deleted file, the path before it."""
    old_path: str
    is_added: bool
    number: int
    """In the new file for an added line, and in the old one for a removed line."""
    text: str
    hunk: int
    """The line of the new file at which its hunk begins. For a hunk that only removes, the line before."""


def read_patch(patch: str) -> Iterator[EditedLine]:
    old_path, path, in_header = "", "", False
    old_number = new_number = start = 0
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            in_header = True
        elif hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", line):
            old_number, new_number, start, in_header = int(hunk[1]), int(hunk[2]), int(hunk[2]), False
        elif in_header:
            if line.startswith("--- "):
                old_path = _path(line)
            elif line.startswith("+++ "):
                path = _path(line) or old_path
        elif line.startswith("+"):
            yield EditedLine(path, old_path or path, True, new_number, line[1:], start)
            new_number += 1
        elif line.startswith("-"):
            yield EditedLine(path, old_path, False, old_number, line[1:], start)
            old_number += 1


def _path(header: str) -> str:
    """The path in a `---` or `+++` line, or "" for /dev/null. Git quotes an unusual name as C does."""
    name = header[4:].rstrip("\t")
    if name.startswith('"'):
        name = os.fsdecode(codecs.decode(os.fsencode(name[1:-1]), "unicode_escape").encode("latin-1"))
    return "" if name == "/dev/null" else name[2:]
