"""A process that takes an ACP agent through one prompt, and prints what happens as one JSON event a line.

It reads its order, as `acp.AcpBackend` writes it, from standard input or from the file that is named.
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

from crewline.backends.acp_permissions import CHANGING, allows
from crewline.backends.events import LooseJson, emit
from crewline.backends.grants import Grant

_LONGEST_LINE = 64_000_000
_GO_ON = Path(__file__).parent.parent / "builtin" / "prompts" / "after-refusal.md"
_MOST_REFUSALS = 20
_GAVE_UP = "Info: Operation cancelled by user"  # Copilot ends its turn at the first refusal
_BULKY = ("rawInput", "rawOutput", "content")


class _Unfit(Exception):
    """The agent can't do what the job needs, and another try would not help."""


class _Client:
    def __init__(self, order: dict[str, Any]) -> None:
        self._order = order
        self._grant = Grant(**order["grant"])
        self._workspace = Path.cwd().resolve()
        self._calls: dict[str, dict[str, Any]] = {}
        self._refused: set[str] = set()
        self._last_words = ""
        self.overreach: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def converse(self, agent: Connection) -> None:
        async def ask(method: str, **params: object) -> LooseJson:
            return LooseJson(await agent.send_request(method, params))

        hello = await ask("initialize", protocolVersion=PROTOCOL_VERSION, clientCapabilities={})
        if hello["protocolVersion"].value != PROTOCOL_VERSION:
            raise _Unfit(f"The agent does not speak version {PROTOCOL_VERSION} of the protocol")
        servers = self._order["servers"]
        takes_urls = hello["agentCapabilities"]["mcpCapabilities"]["http"].value
        if not takes_urls and any("url" in server for server in servers):
            raise _Unfit("The agent takes no MCP server by `url`")
        session = await ask("session/new", cwd=str(self._workspace), mcpServers=servers)
        id_ = session["sessionId"].text
        # The user's settings may name a mode in which it never asks.
        modes = {mode["id"].text for mode in session["modes"]["availableModes"].items}
        if "default" in modes - {session["modes"]["currentModeId"].text}:
            await ask("session/set_mode", sessionId=id_, modeId="default")
        if model := self._order["model"]:
            options = [each for each in session["configOptions"].items if each["category"].text == "model"]
            try:
                if options:
                    option = options[0]["id"].text
                    await ask("session/set_config_option", sessionId=id_, configId=option, value=model)
                else:
                    await ask("session/set_model", sessionId=id_, modelId=model)
            except RequestError as error:
                raise _Unfit(f'The agent did not take the model "{model}": {error}') from None
        blocks = [{"type": "text", "text": text} for text in self._order["prompt"]]
        ended = await ask("session/prompt", sessionId=id_, prompt=blocks)
        for _ in range(_MOST_REFUSALS):
            if not (self._refused and self._last_words == _GAVE_UP):
                break
            self._last_words = ""
            blocks = [{"type": "text", "text": _GO_ON.read_text(encoding="utf-8")}]
            ended = await ask("session/prompt", sessionId=id_, prompt=blocks)
        if not self.overreach.done():
            emit("end", stopReason=ended["stopReason"].text, usage=ended["usage"].value)

    def observe(self, event: StreamEvent) -> None:
        """Unlike a handler, it sees the updates in order, and all of them before the prompt's answer."""
        if event.direction is not StreamDirection.INCOMING or event.message.get("method") != "session/update":
            return
        update = LooseJson(event.message)["params"]["update"]
        if update["sessionUpdate"].text == "agent_message_chunk":
            self._last_words = update["content"]["text"].text
        if isinstance(fields := update.value, dict) and update["toolCallId"].text:
            call = self._merged(update)
            changed = call["kind"].text in CHANGING and call["status"].text == "completed"
            asked = call["toolCallId"].text in self._refused
            if changed and not (asked or self._grant.writes or self.overreach.done()):
                self.overreach.set_exception(
                    _Unfit("The agent edits without asking, and this role only reads")
                )
            update = LooseJson({key: value for key, value in fields.items() if key not in _BULKY})
        emit("update", update=update.value)

    async def answer(self, method: str, params: Any, is_notification: bool) -> Any:
        if is_notification:
            return None
        if method != "session/request_permission":
            raise RequestError.method_not_found(method)
        call = self._merged(LooseJson(params)["toolCall"])
        servers = [server["name"] for server in self._order["servers"]]
        offered = {each["kind"].text: each["optionId"].text for each in LooseJson(params)["options"].items}
        # Never "always": the agent would stop asking, and might save that in the user's settings.
        if "allow_once" in offered and allows(self._grant, call, self._workspace, servers):
            return {"outcome": {"outcome": "selected", "optionId": offered["allow_once"]}}
        self._refused.add(call["toolCallId"].text)
        emit("refused", id=call["toolCallId"].text, title=call["title"].text)
        if "reject_once" in offered:
            return {"outcome": {"outcome": "selected", "optionId": offered["reject_once"]}}
        return {"outcome": {"outcome": "cancelled"}}

    def _merged(self, news: LooseJson) -> LooseJson:
        """A message about a tool call need hold only what has changed."""
        call = self._calls.setdefault(news["toolCallId"].text, {})
        if isinstance(news.value, dict):
            call |= {key: value for key, value in news.value.items() if value is not None}
        return LooseJson(call)


async def _run(order: dict[str, Any]) -> int:
    client = _Client(order)
    started = spawn_stdio_transport(*order["command"], env=os.environ, stderr=None, limit=_LONGEST_LINE)
    async with (
        started as (reader, writer, process),
        Connection(client.answer, writer, reader, observers=[client.observe]) as agent,
    ):
        talk = asyncio.ensure_future(client.converse(agent))
        await asyncio.wait([talk, client.overreach], return_when=asyncio.FIRST_COMPLETED)
        talk.cancel()
        try:
            (client.overreach if client.overreach.done() else talk).result()
            return 0
        except RequestError as error:
            details = f" {json.dumps(error.data)}" if error.data else ""
            emit("error", code=error.code, message=f"{error}{details}")
        except _Unfit as error:
            emit("unfit", message=str(error))
        except ConnectionError:
            pass  # It has ended, and its standard error says why.
    return process.returncode if process.returncode in (126, 127) else 1


def main() -> int:
    logging.disable()  # The library logs a traceback for each line that is not JSON.
    order = json.loads(Path(sys.argv[1]).read_bytes() if sys.argv[1:] else sys.stdin.buffer.read())
    try:
        return asyncio.run(_run(order))
    except OSError as error:
        print(error, file=sys.stderr)
        return 127 if error.filename else 1


if __name__ == "__main__":
    sys.exit(main())
