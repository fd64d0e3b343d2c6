"""The two forms of the setting `notify`: a command, or Apprise URLs."""

import re

from crewline.model.base import Command

URLS_KEPT_OUT = "apprise://[kept out of the journal]"
"""Stands for the URLs in a crew, since they hold tokens."""
_URL = re.compile(r"[a-z\d][a-z\d+.-]*://", re.IGNORECASE)


def scheme_of(text: str) -> str | None:
    """Such as `ntfy://`, if the text starts as a URL does. No program's name starts so."""
    found = _URL.match(text)
    return found[0] if found else None


def label(number: int, url: str) -> str:
    """What messages call a URL."""
    return f"URL {number} ({scheme_of(url) or 'with no scheme'})"


def urls_in(notify: Command | None) -> list[str]:
    """Empty for a command, whose first word is its program."""
    words = [word.strip() for word in ([notify] if isinstance(notify, str) else notify or [])]
    return words if words and scheme_of(words[0]) else []
