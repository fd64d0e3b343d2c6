"""What the agent CLIs' streams have in common: one JSON event a line, and one way to judge the end."""

import json
from abc import ABC, abstractmethod
from dataclasses import replace

from pydantic import JsonValue

from crewline.backends.failures import process_failure, start_failure
from crewline.backends.limits import limit_notice
from crewline.backends.protocol import Reply
from crewline.backends.results import amount, final_reply
from crewline.model.calls import Conversation, Failure, Usage
from crewline.model.secrets import mask_document

_SHOWN_LINES = 20
_SHOWN_WIDTH = 500


class LooseJson:
    """JSON in which a missing or mistyped field reads as empty, since formats change between releases."""

    __slots__ = ("value",)

    def __init__(self, value: JsonValue) -> None:
        self.value = value

    def __getitem__(self, key: str) -> "LooseJson":
        return LooseJson(self.value.get(key) if isinstance(self.value, dict) else None)

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def count(self) -> int:
        return int(amount(self.value) or 0)

    @property
    def items(self) -> list["LooseJson"]:
        return [LooseJson(item) for item in self.value] if isinstance(self.value, list) else []


class EventStream(ABC):
    name: str
    log_in: str
    """Tells the user how to give this CLI its credentials."""

    def __init__(self, continued: Conversation | None = None) -> None:
        self.conversation = ""
        self.totals: Usage | None = None
        self._continued = continued
        self.fatal: Failure | None = None
        self.complete = False
        self.error: Failure | None = None
        self.text = ""
        self.usage = Usage()
        self._started = False
        self._stray = ""

    @abstractmethod
    def read(self, event: LooseJson) -> list[str]:
        """Take in one event, and give what a person would want to read of it."""

    def feed(self, text: str) -> list[str]:
        return [each for line in text.split("\n") for each in self._feed_line(line)]

    def _feed_line(self, line: str) -> list[str]:
        line = mask_document(line)  # before anything is cut short
        if not line.startswith("{"):
            self._stray = (self._stray + line[-2000:].rstrip() + "\n")[-2000:]
            return shown(line)
        try:
            event = LooseJson(json.loads(line))
        except (ValueError, RecursionError):  # A line that was cut, which is a tool's huge output.
            return []
        self._started = True
        return self.read(event)

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        if self.complete:
            reply = final_reply(self.text, self.usage)
        else:
            failure = self.fatal or self.error or self._silent_failure(exit_code, stderr)
            reply = Reply(text=self.text, failure=failure, usage=self.usage)
        return replace(reply, conversation=self.conversation, totals=self.totals)

    def own_share(self, totals: Usage) -> Usage:
        """This call's part of what the CLI reports for the whole conversation."""
        self.totals, continued = totals, self._continued
        before = continued.totals if continued and continued.id == self.conversation else Usage()
        if totals.tokens < before.tokens or (totals.cost_usd or 0) < (before.cost_usd or 0):
            return totals  # the CLI has lost count, and begun again
        return Usage(
            input_tokens=max(totals.input_tokens - before.input_tokens, 0),
            output_tokens=max(totals.output_tokens - before.output_tokens, 0),
            cost_usd=totals.cost_usd and round(totals.cost_usd - (before.cost_usd or 0), 9),
        )

    def spend(self, input_tokens: int, output_tokens: int, cost_usd: float | None = None) -> None:
        so_far = self.usage
        self.usage = Usage(
            input_tokens=so_far.input_tokens + input_tokens,
            output_tokens=so_far.output_tokens + output_tokens,
            cost_usd=so_far.cost_usd if cost_usd is None else (so_far.cost_usd or 0) + cost_usd,
        )

    def _silent_failure(self, exit_code: int | None, stderr: str) -> Failure:
        output = f"{self._stray}{stderr}".strip()
        if exit_code in (0, 1) and (notice := limit_notice(self.text or output)):
            return notice
        crash = process_failure(self.name, exit_code, output)
        # Before its first event, what a CLI prints can only be about its own start.
        if exit_code in (1, 2) and not self._started:
            return start_failure(crash.message, self.log_in)
        return crash


def emit(type_: str, **fields: object) -> None:
    """For the agents that are our own programs."""
    print(json.dumps({"type": type_, **fields}), flush=True)


def shown(text: str) -> list[str]:
    lines = text[: _SHOWN_LINES * _SHOWN_WIDTH].splitlines()
    return [line[:_SHOWN_WIDTH] for line in lines if line.strip()][:_SHOWN_LINES]


def shown_call(tool: str, arguments: LooseJson) -> list[str]:
    keys = ("command", "file_path", "filePath", "pattern", "url", "query")
    subject = next((text for key in keys if (text := arguments[key].text)), "")
    return shown(f"> {tool} {subject}".rstrip())[:1]
