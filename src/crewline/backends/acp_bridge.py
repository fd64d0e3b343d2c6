"""A process that takes an ACP agent through one prompt, and prints one JSON event per line.

`acp.AcpBackend` sends it a request, on standard input or in the file that its argument names.
"""

import asyncio
import json
import logging
import os
import sys
from pathlib import Path
from typing import Any

from acp import PROTOCOL_VERSION, RequestError, spawn_stdio_transport
from acp.connection import Connection, StreamDirection, StreamEvent

from crewline.backends.acp_permissions import EDITING_KINDS, allows
from crewline.backends.events import emit
from crewline.backends.grants import Grant
from crewline.backends.loose_json import LooseJson

_LONGEST_LINE = 64_000_000
_CONTINUE_PROMPT = Path(__file__).parent.parent / "builtin" / "prompts" / "after-refusal.md"
_MOST_REFUSALS = 20
# Copilot's last words when a refused tool call ends its turn. It is then told to continue.
_GAVE_UP = "Info: Operation cancelled by user"
_EDITS_WITHOUT_ASKING = (
    "The agent edits without asking, but this role is read-only. "
    "Turn off any option that approves its tools, such as --yolo"
)
_BULKY_FIELDS = ("rawInput", "rawOutput", "content")


class _UnsuitableAgent(Exception):
    """The agent can't do what the job needs, and another try would not help."""


class _Client:
    """Runs the session, and answers each permission request at once from the call's grant.

    That restricts only an agent that asks. If a read-only role reports an edit that it never asked for, the
    call fails.
    """

    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._grant = Grant(**request["grant"])
        self._workspace = Path.cwd().resolve()
        self._calls: dict[str, dict[str, Any]] = {}
        self._refused: set[str] = set()
        self._last_chunk = ""
        self.forbidden_edit: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def converse(self, agent: Connection) -> None:
        async def ask(method: str, **params: object) -> LooseJson:
            return LooseJson(await agent.send_request(method, params))

        hello = await ask("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={})
        if hello["protocolVersion"].value != PROTOCOL_VERSION:
            raise _UnsuitableAgent(f"The agent does not speak version {PROTOCOL_VERSION} of ACP")
        servers = self._request["servers"]
        takes_urls = hello["agentCapabilities"]["mcpCapabilities"]["http"].value
        if not takes_urls and any("url" in server for server in servers):
            raise _UnsuitableAgent(
                "This role has an MCP server with a `url`, which the agent does not support"
            )
        session = await ask("session/new", cwd=str(self._workspace), mcpServers=servers)
        id_ = session["sessionId"].text
        # The user's settings may select a mode in which the agent never asks for permission.
        modes = {mode["id"].text for mode in session["modes"]["availableModes"].items}
        if "default" in modes - {session["modes"]["currentModeId"].text}:
            await ask("session/set_mode", sessionId=id_, modeId="default")
        if model := self._request["model"]:
            options = [each for each in session["configOptions"].items if each["category"].text == "model"]
            try:
                if options:
                    option = options[0]["id"].text
                    await ask("session/set_config_option", sessionId=id_, configId=option, value=model)
                else:
                    await ask("session/set_model", sessionId=id_, modelId=model)
            except RequestError as error:
                raise _UnsuitableAgent(f'The agent refused the model "{model}": {error}') from None
        blocks = [{"type": "text", "text": text} for text in self._request["prompt"]]
        ended = await ask("session/prompt", sessionId=id_, prompt=blocks)
        for _ in range(_MOST_REFUSALS):
            if not (self._refused and self._last_chunk == _GAVE_UP):
                break
            self._last_chunk = ""
            blocks = [{"type": "text", "text": _CONTINUE_PROMPT.read_text(encoding="utf-8")}]
            ended = await ask("session/prompt", sessionId=id_, prompt=blocks)
        if not self.forbidden_edit.done():
            emit("end", stopReason=ended["stopReason"].text, usage=ended["usage"].value)

    def observe(self, event: StreamEvent) -> None:
        """Print each update. Unlike a handler, an observer sees them in order, before the prompt's answer."""
        if event.direction is not StreamDirection.INCOMING or event.message.get("method") != "session/update":
            return
        update = LooseJson(event.message)["params"]["update"]
        if update["sessionUpdate"].text == "agent_message_chunk":
            self._last_chunk = update["content"]["text"].text
        if isinstance(fields := update.value, dict) and update["toolCallId"].text:
            call = self._merged(update)
            changed = call["kind"].text in EDITING_KINDS and call["status"].text == "completed"
            was_refused = call["toolCallId"].text in self._refused
            if changed and not (was_refused or self._grant.writes or self.forbidden_edit.done()):
                self.forbidden_edit.set_exception(_UnsuitableAgent(_EDITS_WITHOUT_ASKING))
            update = LooseJson({key: value for key, value in fields.items() if key not in _BULKY_FIELDS})
        emit("update", update=update.value)

    async def answer(self, method: str, params: Any, is_notification: bool) -> Any:
        if is_notification:
            return None
        if method != "session/request_permission":
            raise RequestError.method_not_found(method)
        call = self._merged(LooseJson(params)["toolCall"])
        servers = [server["name"] for server in self._request["servers"]]
        offered = {each["kind"].text: each["optionId"].text for each in LooseJson(params)["options"].items}
        # Never "always": the agent would stop asking, and might save that in the user's settings.
        if "allow_once" in offered and allows(self._grant, call, self._workspace, servers):
            return {"outcome": {"outcome": "selected", "optionId": offered["allow_once"]}}
        self._refused.add(call["toolCallId"].text)
        emit("refused", id=call["toolCallId"].text, title=call["title"].text)
        if "reject_once" in offered:
            return {"outcome": {"outcome": "selected", "optionId": offered["reject_once"]}}
        return {"outcome": {"outcome": "cancelled"}}

    def _merged(self, update: LooseJson) -> LooseJson:
        """All that is known of a tool call. Each message may contain only the fields that changed."""
        call = self._calls.setdefault(update["toolCallId"].text, {})
        if isinstance(update.value, dict):
            call |= {key: value for key, value in update.value.items() if value is not None}
        return LooseJson(call)


async def _run(request: dict[str, Any]) -> int:
    client = _Client(request)
    started = spawn_stdio_transport(*request["command"], env=os.environ, stderr=None, limit=_LONGEST_LINE)
    async with (
        started as (reader, writer, process),
        Connection(client.answer, writer, reader, observers=[client.observe]) as agent,
    ):
        talk = asyncio.ensure_future(client.converse(agent))
        await asyncio.wait([talk, client.forbidden_edit], return_when=asyncio.FIRST_COMPLETED)
        talk.cancel()
        try:
            (client.forbidden_edit if client.forbidden_edit.done() else talk).result()
            return 0
        except RequestError as error:
            details = f" {json.dumps(error.data)}" if error.data else ""
            emit("error", code=error.code, message=f"{error}{details}")
        except _UnsuitableAgent as error:
            emit("unfit", message=str(error))
        except ConnectionError:
            pass  # The agent has exited, and its standard error says why.
    return process.returncode if process.returncode in (126, 127) else 1


def main() -> int:
    logging.disable()  # The library logs a traceback for each line that is not JSON.
    request = json.loads(Path(sys.argv[1]).read_bytes() if sys.argv[1:] else sys.stdin.buffer.read())
    try:
        return asyncio.run(_run(request))
    except OSError as error:
        print(error, file=sys.stderr)
        return 127 if error.filename else 1


if __name__ == "__main__":
    sys.exit(main())
