"""Google's Gemini API, with Gemini CLI's tools."""

from collections.abc import Iterator

from crewline.testing._api import INPUT_TOKENS, OUTPUT_TOKENS, Json, ToolUse, text_blocks
from crewline.testing.script import Call, Read, Request, Say, Shell, Write


def request(body: Json) -> Request:
    parts = [part for each in body["contents"] if each["role"] == "user" for part in each["parts"]]
    answers = [part["functionResponse"]["response"] for part in parts if "functionResponse" in part]
    return Request(
        # Earlier parts contain the environment and the repository's notes.
        prompt="".join(text_blocks(parts)[-1:]),
        results=tuple("\n".join(map(str, answer.values())) for answer in answers),
        tools=tuple(
            each["name"] for tool in body.get("tools", []) for each in tool.get("functionDeclarations", [])
        ),
        model=body["model"],
        body=body,
    )


def events(action: ToolUse | Say, request: Request) -> Iterator[Json]:
    yield {"candidates": [{"content": {"role": "model", "parts": [{"text": ""}]}}]}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    content = {"role": "model", "parts": [_part(action)]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}


def _part(action: ToolUse | Say) -> Json:
    match action:
        case Say(text):
            return {"text": text}
        case Write(path, content):
            return _call("write_file", {"file_path": path, "content": content})
        case Read(path):
            return _call("read_file", {"file_path": path})
        case Shell(command):
            return _call("run_shell_command", {"command": command})
        case Call(tool, arguments):
            return _call(tool, arguments)


def _call(tool: str, arguments: Json) -> Json:
    return {"functionCall": {"name": tool, "args": dict(arguments)}}
