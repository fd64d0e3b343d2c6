"""OpenAI's Responses API, with Codex's tools."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from crewline.testing._api import INPUT_TOKENS, OUTPUT_TOKENS, Json, ToolUse, new_id, text_blocks
from crewline.testing.script import Call, Read, Request, Say, Shell, Write

# Marks a call that only waits for a slow command. Its output belongs to that command's result.
_WAITING = "call_waiting"
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_COMMAND_WAIT_MS = 30_000


def request(body: Json) -> Request:
    prompt = ""
    results: list[str] = []
    tools = list(body.get("tools") or [])
    for item in body["input"]:
        tools += item.get("tools", [])
        if item.get("role") == "user":
            # Earlier messages contain AGENTS.md, the environment and earlier calls.
            prompt, results = "\n".join(text_blocks(item["content"])), []
        elif _is_output(item):
            earlier = results.pop() if item["call_id"].startswith(_WAITING) else ""
            results.append(earlier + _output(item))
    # Some tools come in groups.
    names = tuple(each.get("name", each["type"]) for tool in tools for each in tool.get("tools", [tool]))
    return Request(prompt=prompt, results=tuple(results), tools=names, model=body["model"], body=body)


def events(action: ToolUse | Say, request: Request) -> Iterator[Json]:
    return _stream(_item(action, request))


def wait(request: Request) -> Iterator[Json] | None:
    """A reply that waits for a running command, or None. Codex reports a slow command before it ends."""
    outputs = [_output(item) for item in request.body["input"] if _is_output(item)]
    running = _RUNNING.search(outputs[-1].partition("Output:")[0]) if outputs else None
    if not running:
        return None
    arguments = {"session_id": int(running[1]), "chars": "", "yield_time_ms": _COMMAND_WAIT_MS}
    return _stream(_call("write_stdin", arguments, _WAITING))


def _is_output(item: Json) -> bool:
    return item.get("type") in ("function_call_output", "custom_tool_call_output")


def _output(item: Json) -> str:
    return "\n".join(text_blocks(item["output"]))


def _stream(item: Json) -> Iterator[Json]:
    response = {"id": new_id("resp"), "object": "response"}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = sum(usage.values())
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {**response, "status": "completed", "usage": usage}}


def _item(action: ToolUse | Say, request: Request) -> Json:
    match action:
        case Say(text):
            content = [{"type": "output_text", "text": text}]
            return {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        case Write(path, text):
            # Codex's patch format can't express a file with no final line break.
            folder, file = shlex.quote(str(PurePosixPath(path).parent)), shlex.quote(path)
            return _shell(f"mkdir -p -- {folder} && printf %s {shlex.quote(text)} > {file}", request)
        case Read(path):
            return _shell(f"cat -- {shlex.quote(path)}", request)
        case Shell(command):
            return _shell(command, request)
        case Call(tool, arguments):
            return _call(tool, arguments)


def _shell(command: str, request: Request) -> Json:
    arguments = {"cmd": command, "yield_time_ms": _COMMAND_WAIT_MS}
    if "exec_command" in request.tools or "exec" not in request.tools:
        return _call("exec_command", arguments)
    # The models that Codex knows by name reach their tools through JavaScript.
    code = f"text((await tools.exec_command({json.dumps(arguments)})).output);"
    return {"type": "custom_tool_call", "call_id": new_id("call"), "name": "exec", "input": code}


def _call(tool: str, arguments: Json, prefix: str = "call") -> Json:
    encoded = json.dumps(dict(arguments))
    return {"type": "function_call", "call_id": new_id(prefix), "name": tool, "arguments": encoded}
