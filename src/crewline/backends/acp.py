"""The backend for agents that speak the Agent Client Protocol (ACP), such as Gemini CLI.

It starts `acp_bridge`, which talks to the agent and prints events. The agent reports tokens only at the end,
so a call that fails counts none.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.events import EventStream, display_lines
from crewline.backends.failures import misconfigured, provider_failure
from crewline.backends.grants import grant
from crewline.backends.instructions import gather_instructions
from crewline.backends.loose_json import LooseJson
from crewline.backends.programs import locate, own_program, require
from crewline.backends.protocol import Launch
from crewline.backends.results import amount
from crewline.model.acp_agents import ACP_AGENTS, acp_agent_name
from crewline.model.calls import Failure, FailureKind
from crewline.model.errors import BadInput, missing_extra
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendSettings, McpServer
from crewline.workspace.files import remove

_GEMINI_PROJECT = ".gemini"
_AUTH_REQUIRED = -32000
_LONGEST_ATTACHMENT = 400_000
_LONGEST_TEXT = 1_000_000


class AcpBackend:
    litter: tuple[str, ...] = (_GEMINI_PROJECT,)
    reports_cost = False

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        if find_spec("acp") is None:
            raise BadInput(missing_extra("The `acp` backend", "acp"))
        known = ACP_AGENTS.get(acp_agent_name(settings))
        remedy = known.install if known else "Install it, or give its path in the backend's `run`."
        require(settings.run or [], env, remedy)
        return []

    def knows(self, model: str) -> bool:
        # Any other name may be meant for this agent, but a role's `sonnet` was written for Claude Code.
        return model not in ("inherit", "haiku", "sonnet", "opus") and not model.startswith("claude-")

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        notes = gather_instructions(workspace, out)
        attached = _attachments(job, workspace)
        agent, program = acp_agent_name(job.backend), locate(job.backend.run or [], env)
        if agent == "copilot":  # Its shell and built-in GitHub tools could write to the forge with its token.
            program += ["--disable-builtin-mcps", f"--secret-env-vars={','.join(ACP_AGENTS[agent].tokens)}"]
        request = {
            "command": program,
            "prompt": [*([notes.read_text(encoding="utf-8")] if notes else []), *attached, prompt],
            "grant": asdict(grant(job)),
            "model": job.model or job.backend.model,
            "servers": [_server(name, server, env) for name, server in job.mcp_servers.items()],
        }
        # Gemini CLI starts MCP servers only in a trusted folder, and then obeys that folder's settings too.
        # So empty them. The path is in `litter`, so this is not part of the agent's change.
        trusted = bool(job.mcp_servers)
        if trusted:
            remove(workspace / _GEMINI_PROJECT)
            (workspace / _GEMINI_PROJECT).mkdir()
            (workspace / _GEMINI_PROJECT / ".env").touch()  # It is read in place of the repository's .env.
        forced = {
            "GEMINI_CLI_TRUST_WORKSPACE": json.dumps(trusted),
            "GEMINI_CLI_NO_RELAUNCH": "true",  # Otherwise it starts twice.
            "NO_BROWSER": "true",
            "PWD": str(workspace),
            # "true" would skip permission requests and trust the repository's hooks.
            "COPILOT_ALLOW_ALL": "false",
            "COPILOT_AUTO_UPDATE": "false",
        }
        command = own_program("acp_bridge")
        if job.watch:  # A watched call's standard input is the terminal.
            file = out / "request.json"
            file.write_text(json.dumps(request), encoding="utf-8")
            command.append(str(file))
        removed = _remove_existing(workspace, ACP_AGENTS[agent].obeyed if agent in ACP_AGENTS else ())
        return Launch(command, {**env, **forced}, json.dumps(request), removed)

    def stream(self, job: AgentJob, out: Path) -> "AcpStream":
        return AcpStream(acp_agent_name(job.backend))


def _remove_existing(workspace: Path, names: tuple[str, ...]) -> tuple[str, ...]:
    """Remove these paths, and return what was removed. If a path's top folder is a link, remove the link."""
    removed = []
    for name in names:
        if (workspace / name).exists():
            folder = name.partition("/")[0]
            removed.append(folder if (workspace / folder).is_symlink() else name)
            remove(workspace / removed[-1])
    return tuple(removed)


def _attachments(job: AgentJob, workspace: Path) -> list[str]:
    """The start of each attached file, to send with the prompt: Gemini CLI reads nothing under .git."""
    texts = []
    for name in (f".git/crewline/{each}" for each in job.attachments):
        with (workspace / name).open("rb") as file:
            text = file.read(_LONGEST_ATTACHMENT).decode(errors="replace")
            texts.append(f"==> {name} <==\n{text}{'[...]' if file.read(1) else ''}\n")
    return texts


def _server(name: str, server: McpServer, env: Mapping[str, str]) -> JsonValue:
    if not server.run:
        return {"type": "http", "name": name, "url": server.url, "headers": []}
    program, *arguments = locate(server.run, env)
    variables: list[JsonValue] = [{"name": key, "value": value} for key, value in server.env.items()]
    return {"name": name, "command": program, "args": [*arguments], "env": variables}


class AcpStream(EventStream):
    name = "The ACP agent"
    log_in_advice = "Start the agent in a terminal and log in, or set a valid API key for it."

    def __init__(self, agent: str) -> None:
        super().__init__()
        if agent in ACP_AGENTS:
            self.name, self.log_in_advice = agent, ACP_AGENTS[agent].log_in
        self._last_chunk = ""
        self._open_calls: set[str] = set()

    @property
    def tool_open(self) -> bool:
        return bool(self._open_calls)

    def read(self, event: LooseJson) -> list[str]:
        match event["type"].text:
            case "update":
                return self._update(event["update"])
            case "refused":
                self._open_calls.discard(event["id"].text)
                return display_lines(f"Refused: {event['title'].text}")[:1]
            case "end":
                self._end(event["stopReason"].text, event["usage"])
                return display_lines(self.text)
            case "error":
                self.error = self._failure(event["code"].value, event["message"].text)
            case "unfit":
                self.error = misconfigured(event["message"].text, "Check the backend in .ai/crewline.yaml.")
        return []

    def _update(self, update: LooseJson) -> list[str]:
        match update["sessionUpdate"].text:
            case "agent_message_chunk":
                self._last_chunk = update["content"]["text"].text
                self.text = self.text[-_LONGEST_TEXT:] + self._last_chunk
            case "tool_call":
                self._track(update)
                text_so_far, self.text = self.text, ""
                call = f"> {update['kind'].text} {update['title'].text}"
                return display_lines(text_so_far) + display_lines(call)[:1]
            case "tool_call_update":
                self._track(update)
            case "usage_update" if update["cost"]["currency"].text == "USD":  # a running total
                self.spend(0, 0, (amount(update["cost"]["amount"].value) or 0) - (self.usage.cost_usd or 0))
        return []

    def _track(self, call: LooseJson) -> None:
        if call["status"].text in ("completed", "failed"):
            self._open_calls.discard(call["toolCallId"].text)
        elif call["status"].text or call["sessionUpdate"].text == "tool_call":
            self._open_calls.add(call["toolCallId"].text)

    def _end(self, reason: str, usage: LooseJson) -> None:
        self.spend(usage["inputTokens"].count, usage["outputTokens"].count + usage["thoughtTokens"].count)
        self.complete = reason == "end_turn"
        # Copilot gives a provider's error as the last piece of a turn that ended well.
        if self.name == "copilot" and (error := re.match(r"Error: ([45]\d\d\b)?", self._last_chunk)):
            status = int(error[1]) if error[1] else None
            self.complete, self.error = False, provider_failure(self._last_chunk, self.log_in_advice, status)
        elif not self.complete:
            kind = FailureKind.CONTEXT_OVERFLOW if reason == "max_tokens" else FailureKind.CRASH
            self.error = Failure(kind=kind, message=f"The agent stopped early: {reason[:100]}.")

    def _failure(self, code: JsonValue, message: str) -> Failure:
        if code == _AUTH_REQUIRED:
            return misconfigured(message[:2000], self.log_in_advice)
        # Gemini CLI gives the provider's HTTP status as the code.
        status = code if isinstance(code, int) and 400 <= code < 600 else None
        return provider_failure(message, self.log_in_advice, status)
