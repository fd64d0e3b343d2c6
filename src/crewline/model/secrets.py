"""Keeps track of the secret values that this process has seen, and masks them in text."""

import json
import re
from collections.abc import Callable, Collection, Mapping

from pydantic import JsonValue

from crewline.model.base import digest

_SECRET_NAME = re.compile(
    r"SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|(^|_)(PASS|PAT|AUTH|DSN)$|_PWD$"
    r"|TOKEN(_|$)|(^|_|API|ACCESS|PRIVATE)KEY$|API_?KEY",
    re.IGNORECASE,
)
_ABOUT_A_SECRET = re.compile(
    r"_(FILE|PATH|DIR|URL|URI|NAME|TYPE|STORE|HELPER)$|(CREWLINE|CACHE|PUBLIC)_KEY$", re.IGNORECASE
)
_PATH = re.compile(r"(~|\.{0,2})(/[\w.@ -]+)+/?|[A-Za-z]:\\.*")
_WORD = re.compile(r"[A-Z]?[a-z]{1,11}|[A-Z]{1,11}|[\d.]{1,11}")
# A sentence, an address, a dotted name, a list, JSON, or a few words joined.
_SETTING = re.compile(r".*[\s,{].*|\w+://.*|[\w@-]+(\.[a-z\d-]+)*\.[a-z_]+(:\d+)?|[\d.:]+|\D{,15}", re.DOTALL)
_RANDOM = re.compile(r"(?=[^\W_]*\d)(?=[^\W_]*[A-Za-z])[^\W_]{20}")
# Inside a longer value: a URL's password, a header's token, a key in JSON or in a query.
_EMBEDDED = re.compile(
    r"""://[^/\s:@]*:([^/\s@]+)@|\b(?:bearer|basic) (\S+)"""
    r"""|(?:api.?key|token|secret|password)["']?\s*[:=]\s*["']?([^\s"'&,;{}]+)""",
    re.IGNORECASE,
)
_SHORTEST = 8
_SEALED = re.compile(r"\[secret:[\w.-]+:[0-9a-f]{8}\]")

# Each is replaced whole, never changed, since threads read them.
_names: dict[str, str] = {}
"""Each secret's variable name, by its value, longest value first."""
_certain: frozenset[str] = frozenset()
"""The values that are certainly secrets, and can't be ordinary settings."""


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _ABOUT_A_SECRET.search(name)


def learn(variables: Mapping[str, str | None], *, private: bool = False) -> None:
    """Remember the secrets among these variables.

    `private` variables come from a place that is meant for secrets, so any name may have one.
    """
    global _names, _certain
    names, certain = dict(_names), set(_certain)
    for name, given in variables.items():
        value = (given or "").strip()
        sure = ["".join(groups) for groups in _EMBEDDED.findall(value)]
        unsure: list[str] = []
        if is_secret_name(name):
            sure += [value, *(line.strip() for line in value.splitlines() if _RANDOM.search(line))]
        elif private and len(value) >= 12 and not _SETTING.fullmatch(value):
            (sure if _RANDOM.search(value) else unsure).append(value)
        certain.update(sure)
        for each in filter(_is_distinct, sure + unsure):
            names.setdefault(each, re.sub(r"[^\w.-]", "_", name))
    _names, _certain = dict(sorted(names.items(), key=lambda pair: -len(pair[0]))), frozenset(certain)


def _is_distinct(value: str) -> bool:
    """Whether a value is safe to mask. Masking a password like `postgres` would reveal it."""
    is_path = _PATH.fullmatch(value) and not (_RANDOM.search(value) and value.count("/") < 3)
    return len(value) >= _SHORTEST and not (is_path or _WORD.fullmatch(value))


def secrets_in(text: str) -> list[str]:
    """The known secrets in the text, except those that may be ordinary settings."""
    return [value for value in _names if value in text and value in _certain]


def mask(text: str) -> str:
    for value, name in _names.items():
        for spelling in (value, json.dumps(value)[1:-1]):
            text = text.replace(spelling, f"[secret:{name}]")
    return text


def mask_document(text: str) -> str:
    """Mask the secrets in a text, so that valid JSON stays valid."""
    masked = mask(text)
    if masked == text or not text.startswith(("{", "[")):
        return masked
    try:
        return json.dumps(_rewritten(json.loads(text), mask, keys=True))
    except (ValueError, RecursionError):
        return masked


def mask_values(data: JsonValue, exact: Collection[str] = ()) -> JsonValue:
    """Mask the secrets in JSON data, except in keys and in the values of the `exact` keys."""
    return _rewritten(data, mask, exact=exact)


def seal(document: str) -> str:
    """JSON without its secrets, which `unseal` puts back in a process that knows the same ones."""

    def sealed(text: str) -> str:
        for value, name in _names.items():
            if value in text:
                text = text.replace(value, _seal_of(name, value))
        return text

    return json.dumps(_rewritten(json.loads(document), sealed, keys=True))


def unseal(document: str) -> tuple[str, list[str]]:
    """Put the secrets back. Also return the names of those that this process does not know."""
    for value, name in _names.items():
        document = document.replace(_seal_of(name, value), json.dumps(value)[1:-1])
    return document, sorted({left.split(":")[1] for left in _SEALED.findall(document)})


def _seal_of(name: str, value: str) -> str:
    # With a digest, or a task file could ask for any secret by its name.
    return f"[secret:{name}:{digest(name, value, length=8)}]"


def _rewritten(
    data: JsonValue, change: Callable[[str], str], *, keys: bool = False, exact: Collection[str] = ()
) -> JsonValue:
    def walk(item: JsonValue) -> JsonValue:
        if isinstance(item, dict):
            return {change(key) if keys else key: v if key in exact else walk(v) for key, v in item.items()}
        if isinstance(item, list):
            return [walk(each) for each in item]
        return change(item) if isinstance(item, str) else item

    return walk(data)
