"""Globs of paths, as in .gitignore."""

from collections.abc import Iterable
from functools import cache

from pathspec import GitIgnoreSpec


@cache
def _spec(globs: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(glob.removeprefix("./") for glob in globs)


def matches(globs: Iterable[str], path: str) -> bool:
    return _spec(tuple(globs)).match_file(path)
