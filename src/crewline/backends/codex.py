"""OpenAI's Codex CLI."""

import re
from collections.abc import Mapping
from pathlib import Path

from crewline.backends.events import EventStream, LooseJson, shown, shown_call
from crewline.backends.failures import provider_failure
from crewline.backends.grants import grant
from crewline.backends.mcp import codex_options
from crewline.backends.programs import locate, prompt_argument, require
from crewline.backends.protocol import Launch
from crewline.model.calls import Conversation, FailureKind, Usage
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendSettings, Effort

_MODEL = re.compile(r"(?:gpt-|codex-|o\d)[\w.:-]*")
_TOOL_ITEMS = ("command_execution", "mcp_tool_call")


class CodexBackend:
    litter: tuple[str, ...] = ()
    reports_cost = False

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        require(settings.run or "codex", env, "Install it with `npm install -g @openai/codex`.")
        return []

    def knows(self, model: str) -> bool:
        return _MODEL.fullmatch(model) is not None

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        granted = grant(job)
        # codex ignores a repository's settings until someone trusts it, and nobody trusts a workspace.
        command = [
            *locate(job.backend.run or "codex", env),
            *(() if job.watch else ("exec", "--json", "--skip-git-repo-check")),
            *(() if job.watch or job.keeps_conversation else ("--ephemeral",)),
            *("-c", "approval_policy=never"),
            *("-c", "allow_login_shell=false"),  # A profile would put the workspace's tools off PATH.
            *("-c", "features.unbounded_connection_retries=false"),
            *codex_options(job.mcp_servers, env),
        ]
        # It has no list of allowed commands, only a sandbox round all of them.
        if granted.commands is None:
            # Its sandbox would stop package managers and compilers from writing their caches.
            command += ["--sandbox", "danger-full-access"]
        elif granted.writes:
            command += ["--sandbox", "workspace-write"]
        else:
            # A command that one of the user's rules allows would run outside the sandbox.
            command += ["--sandbox", "read-only", "--ignore-rules"]
        if "WebSearch" not in granted.tools:
            command += ["-c", "web_search=disabled"]
        if model := job.model or job.backend.model:
            command += ["--model", model]
        if job.effort:
            command += [
                "-c",
                f"model_reasoning_effort={Effort.XHIGH if job.effort is Effort.MAX else job.effort}",
            ]
        if job.conversation:
            command += ["resume", job.conversation.id]
        command += ["--", prompt_argument(prompt, out)] if job.watch else ["-"]
        return Launch(command, env, prompt)

    def stream(self, job: AgentJob, out: Path) -> "CodexStream":
        return CodexStream(job.conversation)


class CodexStream(EventStream):
    name = "codex"
    log_in = "Log in with `codex login`, or set a valid key for its provider."

    def __init__(self, continued: Conversation | None = None) -> None:
        super().__init__(continued)
        self._open_call: str | None = None
        self._refusals = 0

    @property
    def tool_open(self) -> bool:
        return self._open_call is not None

    def read(self, event: LooseJson) -> list[str]:
        item = event["item"]
        match event["type"].text:
            case "thread.started":
                self.conversation = event["thread_id"].text
            case "item.started" if item["type"].text in _TOOL_ITEMS:
                # Only the newest counts: an earlier command may be a server that never ends.
                self._open_call = item["id"].text
                return shown_call(item["tool"].text or "shell", item)
            case "item.completed":
                return self._item(item)
            case "error":
                return self._retry(event["message"].text)
            case "turn.completed":
                self.complete, self._open_call = True, None
                totals = {name: event["usage"][name].count for name in ("input_tokens", "output_tokens")}
                self.usage = self.own_share(Usage.model_validate(totals))
            case "turn.failed":
                self.error = provider_failure(event["error"]["message"].text, self.log_in)
        return []

    def _item(self, item: LooseJson) -> list[str]:
        if item["id"].text == self._open_call:
            self._open_call = None
        if item["type"].text == "agent_message":
            self.text, self._refusals = item["text"].text, 0
            return shown(self.text)
        return shown(
            "\n".join(f"> {each['kind'].text} {each['path'].text}" for each in item["changes"].items)
        )

    def _retry(self, message: str) -> list[str]:
        failure = provider_failure(message, self.log_in)
        self._refusals = self._refusals + 1 if "status 401" in message else 0
        # The first retry may bring a refreshed log-in.
        if failure.kind is FailureKind.USAGE_LIMIT or self._refusals > 1:
            self.fatal = failure
        return shown(message)
