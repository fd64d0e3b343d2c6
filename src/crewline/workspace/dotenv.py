"""Reads the .env files that `carry` copies into workspaces, so that their values can be masked."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_NAME = re.compile(r"\.env(rc|\..+)?|.+\.env")
_EXAMPLE = re.compile(r"\.(example|sample|template|dist)$")
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*"""
    r"""(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?)(?:[ \t]+#.*)?$)""",
    re.MULTILINE,
)


def carried_variables(root: Path, carry: Iterable[str]) -> Iterator[tuple[str, str]]:
    for found in (path for glob in carry for path in sorted(root.glob(glob))):
        for file in sorted(found.iterdir()) if found.is_dir() else [found]:
            if _NAME.fullmatch(file.name) and not _EXAMPLE.search(file.name) and file.is_file():
                text = file.read_text(encoding="utf-8-sig", errors="replace")
                for name, double, single, bare in _ASSIGNMENT.findall(text):
                    yield name, double or single or bare
                    if "\\" in double:  # also with its escapes resolved, as a program sees it
                        yield name, re.sub(r"\\(.)", r"\1", double.replace("\\n", "\n"))
