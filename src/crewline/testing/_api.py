"""What the server needs to know of one vendor's API."""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol
from uuid import uuid4

from crewline.testing.script import Call, Read, Request, Say, Shell, Write

Json = Mapping[str, Any]
ToolUse = Write | Read | Shell | Call

INPUT_TOKENS = 1000
OUTPUT_TOKENS = 100


class ModelApi(Protocol):
    def request(self, body: Json) -> Request:
        """Parse the JSON that a CLI sent."""

    def events(self, action: ToolUse | Say, request: Request) -> Iterator[Json]:
        """The events of a streamed reply. The first one has no content, so `Stall` can send it alone."""


def text_blocks(content: str | list[Json] | None) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [block["text"] for block in content or [] if "text" in block]


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid4().hex}"
