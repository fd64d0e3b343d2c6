"""Reads an agent CLI's output of one JSON event per line, and decides how the call ended.

A CLI's exit code proves little, so the events decide. Only their error fields set the kind of failure, so a
task about rate limits is never mistaken for a rate limit.
"""

import json
from abc import ABC, abstractmethod
from dataclasses import replace

from crewline.backends.failures import process_failure, start_failure
from crewline.backends.limits import limit_notice
from crewline.backends.loose_json import LooseJson
from crewline.backends.protocol import Reply
from crewline.backends.results import final_reply
from crewline.model.calls import Conversation, Failure, Usage
from crewline.model.secrets import mask_document

_SHOWN_LINES = 20
_SHOWN_WIDTH = 500


class EventStream(ABC):
    name: str
    log_in_advice: str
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
        self._other_output = ""

    @abstractmethod
    def read(self, event: LooseJson) -> list[str]:
        """Process one event. Returns the lines to show in the transcript."""

    def feed(self, text: str) -> list[str]:
        return [each for line in text.split("\n") for each in self._feed_line(line)]

    def _feed_line(self, line: str) -> list[str]:
        line = mask_document(line)  # first, because a secret that is cut short can't be found
        if not line.startswith("{"):
            self._other_output = (self._other_output + line[-2000:].rstrip() + "\n")[-2000:]
            return display_lines(line)
        try:
            event = LooseJson(json.loads(line))
        except (ValueError, RecursionError):  # A tool's huge output, which was cut short.
            return []
        self._started = True
        return self.read(event)

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        if self.complete:
            reply = final_reply(self.text, self.usage)
        else:
            failure = self.fatal or self.error or self._failure_without_error_event(exit_code, stderr)
            reply = Reply(text=self.text, failure=failure, usage=self.usage)
        return replace(reply, conversation=self.conversation, totals=self.totals)

    def usage_of_this_call(self, totals: Usage) -> Usage:
        """This call's part of what the CLI reports for the whole conversation."""
        self.totals, continued = totals, self._continued
        before = continued.totals if continued and continued.id == self.conversation else Usage()
        if totals.tokens < before.tokens or (totals.cost_usd or 0) < (before.cost_usd or 0):
            return totals  # the CLI has restarted its count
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

    def _failure_without_error_event(self, exit_code: int | None, stderr: str) -> Failure:
        output = f"{self._other_output}{stderr}".strip()
        if exit_code in (0, 1) and (notice := limit_notice(self.text or output)):
            return notice
        crash = process_failure(self.name, exit_code, output)
        # Before its first event, what a CLI prints can only be about its own start.
        if exit_code in (1, 2) and not self._started:
            return start_failure(crash.message, self.log_in_advice)
        return crash


def emit(type_: str, **fields: object) -> None:
    """Print an event. Used by crewline's own agent processes."""
    print(json.dumps({"type": type_, **fields}), flush=True)


def display_lines(text: str) -> list[str]:
    """The start of a text, as lines for the transcript."""
    lines = text[: _SHOWN_LINES * _SHOWN_WIDTH].splitlines()
    return [line[:_SHOWN_WIDTH] for line in lines if line.strip()][:_SHOWN_LINES]


def display_tool_call(tool: str, arguments: LooseJson) -> list[str]:
    """One line for the transcript, with the tool and its main argument."""
    keys = ("command", "file_path", "filePath", "pattern", "url", "query")
    subject = next((text for key in keys if (text := arguments[key].text)), "")
    return display_lines(f"> {tool} {subject}".rstrip())[:1]
