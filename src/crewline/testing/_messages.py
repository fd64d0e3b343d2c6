"""Anthropic's Messages API, with Claude Code's tools."""

import json
from collections.abc import Iterator
from itertools import takewhile

from crewline.testing._api import INPUT_TOKENS, OUTPUT_TOKENS, Json, ToolUse, new_id, text_blocks
from crewline.testing.script import Call, Read, Request, Say, Shell, Write

# The id prefix of a tool call that the script did not ask for, and must not see.
_HIDDEN_CALL = "toolu_aside"


def request(body: Json) -> Request:
    messages = _of_this_call(body["messages"])
    opening = takewhile(lambda message: message["role"] != "assistant", messages)
    texts = [text for each in opening for text in _user_texts(each)]
    blocks = [block for each in messages if isinstance(each["content"], list) for block in each["content"]]
    return Request(
        prompt="\n".join(texts),
        results=tuple(
            "\n".join(text_blocks(block.get("content")))
            for block in blocks
            if block["type"] == "tool_result" and not block["tool_use_id"].startswith(_HIDDEN_CALL)
        ),
        tools=tuple(tool["name"] for tool in body.get("tools", [])),
        model=body["model"],
        body=body,
    )


def _of_this_call(messages: list[Json]) -> list[Json]:
    """Drop the messages of earlier calls, with which a continued conversation begins."""
    starts = [at for at in range(1, len(messages)) if _is_prompt(messages[at]) and _has_answer(messages[:at])]
    return messages[max(starts, default=0) :]


def _is_prompt(message: Json) -> bool:
    blocks = message["content"] if isinstance(message["content"], list) else []
    return bool(_user_texts(message)) and not any(block["type"] == "tool_result" for block in blocks)


def _has_answer(messages: list[Json]) -> bool:
    return any(message["role"] == "assistant" for message in messages)


def _user_texts(message: Json) -> list[str]:
    texts = text_blocks(message["content"]) if message["role"] == "user" else []
    return [text for text in texts if not text.startswith("<system-reminder>")]


def events(action: ToolUse | Say, request: Request) -> Iterator[Json]:
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request.model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, (block, delta) in enumerate(_blocks(action)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": "end_turn" if isinstance(action, Say) else "tool_use"}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _blocks(action: ToolUse | Say) -> list[tuple[Json, Json]]:
    match action:
        case Say(text):
            return [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})]
        case Write(path, content):
            # Claude Code won't replace a file that it has not read.
            look = _call("Read", {"file_path": path}, _HIDDEN_CALL)
            return [look, _call("Write", {"file_path": path, "content": content})]
        case Read(path):
            return [_call("Read", {"file_path": path})]
        case Shell(command):
            return [_call("Bash", {"command": command})]
        case Call(tool, arguments):
            return [_call(tool, arguments)]


def _call(tool: str, arguments: Json, prefix: str = "toolu") -> tuple[Json, Json]:
    block = {"type": "tool_use", "id": new_id(prefix), "name": tool, "input": {}}
    return block, {"type": "input_json_delta", "partial_json": json.dumps(dict(arguments))}
