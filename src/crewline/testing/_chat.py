"""OpenAI's Chat Completions API, with OpenCode's tools."""

import json
from collections.abc import Iterator

from crewline.testing._api import INPUT_TOKENS, OUTPUT_TOKENS, Json, ToolUse, new_id, text_blocks
from crewline.testing.script import Call, Read, Request, Say, Shell, Write


def request(body: Json) -> Request:
    # A continued conversation begins with earlier calls.
    start = max((at for at, each in enumerate(body["messages"]) if each["role"] == "user"), default=0)
    messages = body["messages"][start:]

    def said_by(role: str) -> list[str]:
        return ["\n".join(text_blocks(each["content"])) for each in messages if each["role"] == role]

    return Request(
        prompt=next(iter(said_by("user")), ""),
        results=tuple(said_by("tool")),
        tools=tuple(tool["function"]["name"] for tool in body.get("tools", [])),
        model=body["model"],
        body=body,
    )


def events(action: ToolUse | Say, request: Request) -> Iterator[Json]:
    head = {"id": new_id("chatcmpl"), "object": "chat.completion.chunk", "model": request.model}

    def chunk(delta: Json, reason: str | None = None) -> Json:
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

    yield chunk({"role": "assistant"})
    yield chunk(_delta(action))
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    yield {**chunk({}, "stop" if isinstance(action, Say) else "tool_calls"), "usage": usage}


def _delta(action: ToolUse | Say) -> Json:
    match action:
        case Say(text):
            return {"content": text}
        case Write(path, content):
            return _call("write", {"filePath": path, "content": content})
        case Read(path):
            return _call("read", {"filePath": path})
        case Shell(command):
            return _call("bash", {"command": command, "description": "Scripted command"})
        case Call(tool, arguments):
            return _call(tool, arguments)


def _call(tool: str, arguments: Json) -> Json:
    function = {"name": tool, "arguments": json.dumps(dict(arguments))}
    return {"tool_calls": [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]}
