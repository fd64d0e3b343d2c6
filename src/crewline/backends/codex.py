"""OpenAI's Codex CLI."""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from crewline.backends.events import EventStream, LooseJson, shown, shown_call
from crewline.backends.failures import provider_failure
from crewline.backends.grants import grant
from crewline.backends.homes import READ_ONLY
from crewline.backends.mcp import codex_options
from crewline.backends.programs import locate, prompt_argument, require
from crewline.backends.protocol import Launch
from crewline.model.calls import Conversation, FailureKind, Usage
from crewline.model.errors import Fault
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendSettings, Effort
from crewline.sandbox.table import is_sandboxed

_MODEL = re.compile(r"(?:gpt-|codex-|o\d)[\w.:-]*")
_TOOL_ITEMS = ("command_execution", "mcp_tool_call")
_SANDBOX_ERROR = r"(?im)^.*(?:bwrap|bubblewrap|sandbox-exec|sandbox_apply|landlock|seccomp|namespace).*$"
_probed: set[tuple[str, ...]] = set()
"""The programs whose own sandbox has worked."""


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
        program = locate(job.backend.run or "codex", env)
        command = [
            *program,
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
        elif is_sandboxed(job.recipe):
            # Ubuntu and macOS allow no sandbox inside another, so ours does that work.
            command += ["--sandbox", "danger-full-access"]
            env = env if granted.writes else {**env, READ_ONLY: str(workspace)}
        else:
            _probe_sandbox(program, workspace, env)
            # A command that one of the user's rules allows would run outside the sandbox.
            command += [
                "--sandbox",
                *(["workspace-write"] if granted.writes else ["read-only", "--ignore-rules"]),
            ]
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


def _probe_sandbox(program: list[str], workspace: Path, env: Mapping[str, str]) -> None:
    """Where its sandbox can't start, every command fails, and the model answers all the same."""
    if os.name == "nt" or tuple(program) in _probed:
        return
    probe = [*program, "sandbox", "-c", "sandbox_mode=read-only", "--", "/bin/sh", "-c", ":"]
    try:
        tried = subprocess.run(probe, cwd=workspace, env=env, input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):  # The call itself will say what is wrong.
        return
    if tried.returncode == 0:
        _probed.add(tuple(program))
    elif causes := re.findall(_SANDBOX_ERROR, tried.stderr.decode(errors="replace")):
        raise Fault(
            f"codex's own sandbox can't start here, so codex could read nothing: {causes[-1].strip()[:300]}\n"
            "`crewline doctor` says how to get a sandbox on this machine. Then resume."
        )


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
