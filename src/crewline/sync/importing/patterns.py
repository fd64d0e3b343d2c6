"""A regular expression of paths as globs, which match no path that it doesn't."""

import re
from collections import deque

_ANY = "\0"
"""Any text, slashes too."""
_TOKEN = re.compile(r"\.[*+]\??|\[\^\\?/\][*+]|\[[\w-]+\]|\(\?:|\\.|.", re.DOTALL)
_MOST = 100


class _NoGlob(Exception):
    pass


def as_globs(pattern: str) -> list[str] | None:
    """None if globs can't say it."""
    tokens = deque(_TOKEN.findall(pattern))
    try:
        spelled = _choices(tokens)
        return None if tokens else list(dict.fromkeys(map(_glob, spelled)))
    except (_NoGlob, RecursionError):
        return None


def _choices(tokens: deque[str]) -> list[str]:
    """Every way through the groups, up to the closing bracket."""
    done: list[str] = []
    ways = [""]
    while tokens and tokens[0] != ")":
        token = tokens.popleft()
        if token == "|":
            done, ways = done + ways, [""]
            continue
        if token in ("(", "(?:"):
            ends = _choices(tokens)
            if not tokens:
                raise _NoGlob
            tokens.popleft()
        else:
            ends = [_atom(token)]
        if tokens and tokens[0] == "?":
            tokens.popleft()
            ends = ["", *ends]
        ways = [way + end for way in ways for end in ends]
        if len(ways) > _MOST:
            raise _NoGlob
    return done + ways


def _atom(token: str) -> str:
    if token[0] == ".":
        return _ANY if token[1:] else "?"
    if token.startswith("[^"):
        return "*"
    if re.fullmatch(r"\[.+\]|\\[./_ -]|[\w/^$@ -]", token):
        return token.removeprefix("\\")
    raise _NoGlob


def _glob(way: str) -> str:
    way = way[1:] if way.startswith("^") else _ANY + way
    way = way[:-1] if way.endswith("$") else way + _ANY
    if not way or "^" in way or "$" in way:
        raise _NoGlob
    parts = re.sub(f"{_ANY}+", _ANY, way).split("/")
    if len(parts) == 1 and parts[0].startswith(_ANY):
        return parts[0].replace(_ANY, "*")
    if parts[0].startswith(_ANY) and parts[0] != _ANY:  # `docs/` is meant as a folder's whole name
        parts[:1] = [_ANY, parts[0][1:]]
    spelled = (
        "**" if part == _ANY else re.sub(f"^{_ANY}", "**/*", part).replace(_ANY, "*") for part in parts
    )
    return ("/" if len(parts) == 1 else "") + "/".join(spelled)
