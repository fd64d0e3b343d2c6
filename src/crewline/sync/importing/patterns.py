"""Translates a regular expression for paths into globs. They never match a path that it doesn't."""

import re
from collections import deque

_ANY = "\0"
"""Stands for any text, including slashes."""
_TOKEN = re.compile(r"\.[*+]\??|\[\^\\?/\][*+]|\[[\w-]+\]|\(\?:|\\.|.", re.DOTALL)
_MAX_ALTERNATIVES = 100


class _NoGlob(Exception):
    pass


def as_globs(pattern: str) -> list[str] | None:
    """The globs, or None if globs can't express the pattern."""
    tokens = deque(_TOKEN.findall(pattern))
    try:
        expanded = _alternatives(tokens)
        return None if tokens else list(dict.fromkeys(map(_glob, expanded)))
    except (_NoGlob, RecursionError):
        return None


def _alternatives(tokens: deque[str]) -> list[str]:
    """Every alternative that the pattern allows, up to the next unmatched closing bracket."""
    done: list[str] = []
    alternatives = [""]
    while tokens and tokens[0] != ")":
        token = tokens.popleft()
        if token == "|":
            done, alternatives = done + alternatives, [""]
            continue
        if token in ("(", "(?:"):
            endings = _alternatives(tokens)
            if not tokens:
                raise _NoGlob
            tokens.popleft()
        else:
            endings = [_atom(token)]
        if tokens and tokens[0] == "?":
            tokens.popleft()
            endings = ["", *endings]
        alternatives = [alternative + ending for alternative in alternatives for ending in endings]
        if len(alternatives) > _MAX_ALTERNATIVES:
            raise _NoGlob
    return done + alternatives


def _atom(token: str) -> str:
    if token[0] == ".":
        return _ANY if token[1:] else "?"
    if token.startswith("[^"):
        return "*"
    if re.fullmatch(r"\[.+\]|\\[./_ -]|[\w/^$@ -]", token):
        return token.removeprefix("\\")
    raise _NoGlob


def _glob(alternative: str) -> str:
    """One alternative as a glob. Without `^` or `$`, it is open at that end."""
    alternative = alternative[1:] if alternative.startswith("^") else _ANY + alternative
    alternative = alternative[:-1] if alternative.endswith("$") else alternative + _ANY
    if not alternative or "^" in alternative or "$" in alternative:
        raise _NoGlob
    parts = re.sub(f"{_ANY}+", _ANY, alternative).split("/")
    if len(parts) == 1 and parts[0].startswith(_ANY):
        return parts[0].replace(_ANY, "*")
    if parts[0].startswith(_ANY) and parts[0] != _ANY:  # `docs/` is meant as a folder's whole name
        parts[:1] = [_ANY, parts[0][1:]]
    expanded = (
        "**" if part == _ANY else re.sub(f"^{_ANY}", "**/*", part).replace(_ANY, "*") for part in parts
    )
    return ("/" if len(parts) == 1 else "") + "/".join(expanded)
