"""The two forms of the setting `notify`: a command, or Apprise URLs."""

import re

from crewline.model.base import Command

URLS_KEPT_OUT = "apprise://[kept out of the journal]"
"""Replaces the URLs in a stored crew, since they contain tokens."""
_URL = re.compile(r"[a-z\d][a-z\d+.-]*://", re.IGNORECASE)


def scheme_of(text: str) -> str | None:
    """The text's URL scheme, such as `ntfy://`, or None. No program's name starts with one."""
    found = _URL.match(text)
    return found[0] if found else None


def label(number: int, url: str) -> str:
    """A URL's name in messages, which must not show the URL itself."""
    return f"URL {number} ({scheme_of(url) or 'with no scheme'})"


def urls_in(notify: Command | None) -> list[str]:
    """The Apprise URLs in the setting. Empty if it is a command."""
    words = [word.strip() for word in ([notify] if isinstance(notify, str) else notify or [])]
    return words if words and scheme_of(words[0]) else []
