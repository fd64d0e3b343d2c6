"""The files that differ between two commits, and the lines that differ between two blobs."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from crewline.git.repository import Repository

_HUNK = re.compile(rb"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Only `git diff` can compare two blobs. These flags turn off the user's diff settings, which it obeys.
_BARE = ("--no-ext-diff", "--no-textconv", "--no-color", "--text", "-U0", "--inter-hunk-context=0")


class FileVersion(NamedTuple):
    """One version of a changed file."""

    path: str
    mode: str
    blob: str


@dataclass(frozen=True)
class FileChange:
    """A changed file, with renames detected. `old` or `new` is None where the file does not exist."""

    path: str
    old: FileVersion | None
    new: FileVersion | None
    added: int | None
    removed: int | None
    """The numbers of added and removed lines. Both are None for a binary file."""


class Hunk(NamedTuple):
    """Line numbers, from 1. An empty range starts at the line that follows it."""

    old: range
    new: range


def file_changes(repo: Repository, base: str, commit: str) -> list[FileChange]:
    options = ("-r", "-M", "-z", "--raw", "--numstat", "--ignore-submodules=none")
    fields = iter(repo.git.fields("diff-tree", *options, base, commit, "--"))
    sides, counts = [], {}
    for field in fields:
        if field.startswith(":"):
            old_mode, new_mode, old, new, status = field[1:].split()
            old_path = next(fields)
            path = next(fields) if status[0] == "R" else old_path
            before = None if status == "A" else FileVersion(old_path, old_mode, old)
            sides.append((path, before, None if status == "D" else FileVersion(path, new_mode, new)))
        else:
            added, removed, path = field.split("\t", 2)
            if not path:  # a rename, whose two names follow
                _, path = next(fields), next(fields)
            counts[path] = (None, None) if added == "-" else (int(added), int(removed))
    return [FileChange(path, old, new, *counts.get(path, (0, 0))) for path, old, new in sides]


def hunks_between(repo: Repository, old_blob: str, new_blob: str) -> list[Hunk]:
    if old_blob == new_blob:
        return []
    patch = repo.git.but(GIT_DIFF_OPTS="").run("diff", *_BARE, old_blob, new_blob).stdout
    return [Hunk(_lines(*found[:2]), _lines(*found[2:])) for found in _HUNK.findall(patch)]


def _lines(start: bytes, count: bytes) -> range:
    length = int(count or 1)
    first = int(start) + (length == 0)
    return range(first, first + length)


def moved(line: int, hunks: list[Hunk]) -> int | None:
    """An old line's number in the new blob. None if it was changed or removed."""
    shift = 0
    for old, new in hunks:
        if line < old.start:
            break
        if line in old:
            return None
        shift = new.stop - old.stop
    return line + shift
