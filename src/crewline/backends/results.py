"""Reads the JSON that an agent hands back."""

import json
import math
import re

from pydantic import JsonValue

from crewline.backends.limits import limit_notice
from crewline.backends.protocol import Reply
from crewline.model.calls import Failure, FailureKind, Usage

MAX_RESULT = 8_000_000

# An empty object is never a result, and prose about code is full of them.
_OPENING = re.compile(r'\{\s*"')
# A failed attempt costs time in proportion to the text, so rubbish must not get many of them.
_MAX_ATTEMPTS = 500
# Models often put a raw line break inside a string.
_DECODER = json.JSONDecoder(strict=False)


def last_object(text: str) -> dict[str, JsonValue] | None:
    """The last outermost JSON object in prose."""
    found: dict[str, JsonValue] | None = None
    position = failed = 0
    while opening := _OPENING.search(text, position):
        try:
            found, position = _DECODER.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            failed += 1
            if failed > _MAX_ATTEMPTS:
                return None
            # An object nested in a broken one is not a result, and neither is an earlier draft.
            found, position = None, max(error.pos, opening.end())
        except (RecursionError, ValueError):
            return None
    return found


def final_reply(text: str, usage: Usage) -> Reply:
    """The reply of a CLI that ran to its end with this final message."""
    if (result := last_object(text)) is not None:
        return Reply(result, text, usage=usage)
    problem = "The final message contains no valid JSON object." if text.strip() else "The reply was empty."
    failure = limit_notice(text) or Failure(kind=FailureKind.INVALID_RESULT, message=problem)
    return Reply(text=text, failure=failure, usage=usage)


def amount(value: object) -> float | None:
    """A cost or a count. None for anything that would corrupt a sum."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value < 2**63 and math.isfinite(value) else None
