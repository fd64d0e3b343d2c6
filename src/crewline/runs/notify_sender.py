"""Sends one message through Apprise. It runs as a process, so that it can be killed if a service hangs.

The message is on standard input. The URLs are in a variable, since files and arguments are visible to others.
"""

import json
import logging
import os
import re
import sys

from crewline.model.notify import label

URLS = "CREWLINE_NOTIFY_URLS"


class _Statuses(logging.Handler):
    """Takes only the HTTP status from Apprise's log, since the rest may quote a token."""

    last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if found := re.search(r"\berror=(\d{3})\b", record.getMessage()):
            self.last = f", which answered {found[1]}"


def _send(url: str, body: str) -> str | None:
    """None if the message was delivered. Otherwise the cause as a clause, which is empty if unknown."""
    from apprise import Apprise, NotifyFormat

    statuses, services = _Statuses(), Apprise()
    logging.getLogger().handlers = [statuses]
    try:
        sent = services.add(url) and services.notify(body, title="crewline", body_format=NotifyFormat.TEXT)
    except Exception as error:  # its text may quote the URL
        return f", with {type(error).__name__}"
    return None if sent else statuses.last


def main() -> None:
    body = sys.stdin.buffer.read().decode()
    failures = [
        f"{label(number, url)}{cause}"
        for number, url in enumerate(json.loads(os.environ.pop(URLS)), start=1)
        if (cause := _send(url, body)) is not None
    ]
    sys.exit(f"Not delivered to {'; '.join(failures)}." if failures else 0)


if __name__ == "__main__":
    main()
