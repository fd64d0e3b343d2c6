"""The backend for OpenAI's Codex CLI.

Codex has no list of allowed tools or commands. Of a grant it follows only three things: whether the role
writes, whether its shell is unrestricted, and WebSearch. Its own sandbox also blocks loopback connections.
"""

import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path

from crewline.backends.events import EventStream, display_lines, display_tool_call
from crewline.backends.failures import provider_failure
from crewline.backends.grants import grant
from crewline.backends.loose_json import LooseJson
from crewline.backends.mcp import codex_options
from crewline.backends.programs import locate, prompt_argument, require
from crewline.backends.protocol import Launch
from crewline.model.calls import Conversation, FailureKind, Usage
from crewline.model.errors import Fault
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendKind, BackendSettings, Effort
from crewline.sandbox.table import is_sandboxed

_MODEL = re.compile(r"(?:gpt-|codex-|o\d)[\w.:-]*")
_TOOL_ITEMS = ("command_execution", "mcp_tool_call")
_SANDBOX_ERROR = r"(?im)^.*(?:bwrap|bubblewrap|sandbox-exec|sandbox_apply|landlock|seccomp|namespace).*$"
_working_sandboxes: set[tuple[str, ...]] = set()
"""The codex programs whose own sandbox has passed the probe."""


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

        if granted.commands is None:
            # Its sandbox would stop package managers and compilers from writing their caches.
            command += ["--sandbox", "danger-full-access"]
        elif is_sandboxed(job.recipe):
            # Ubuntu and macOS allow no sandbox inside another, so only crewline's is used. See
            # `needs_read_only_workspace`.
            command += ["--sandbox", "danger-full-access"]

        else:
            _probe_sandbox(program, workspace, env)
            # A command that one of the user's rules allows would run outside the sandbox.
            mode = ["workspace-write"] if granted.writes else ["read-only", "--ignore-rules"]
            command += ["--sandbox", *mode]
        if "WebSearch" not in granted.tools:
            command += ["-c", "web_search=disabled"]
        if model := job.model or job.backend.model:
            command += ["--model", model]
        if job.effort:
            effort = Effort.XHIGH if job.effort is Effort.MAX else job.effort
            command += ["-c", f"model_reasoning_effort={effort}"]
        if job.conversation:
            command += ["resume", job.conversation.id]
        command += ["--", prompt_argument(prompt, out)] if job.watch else ["-"]
        return Launch(command, env, prompt)

    def stream(self, job: AgentJob, out: Path) -> "CodexStream":
        return CodexStream(job.conversation)


def needs_read_only_workspace(job: AgentJob) -> bool:
    """Whether crewline's sandbox must stop the call's writes, because codex runs there without its own."""
    if job.backend.kind is not BackendKind.CODEX:
        return False
    granted = grant(job)
    return granted.commands is not None and not granted.writes


def _probe_sandbox(program: list[str], workspace: Path, env: Mapping[str, str]) -> None:
    """Raise `Fault` if codex's own sandbox can't start.

    Every command would then fail, and a reviewer would answer without having read anything.
    """
    if os.name == "nt" or tuple(program) in _working_sandboxes:
        return
    probe = [*program, "sandbox", "-c", "sandbox_mode=read-only", "--", "/bin/sh", "-c", ":"]
    try:
        result = subprocess.run(probe, cwd=workspace, env=env, input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):  # The call itself will say what is wrong.
        return
    if result.returncode == 0:
        _working_sandboxes.add(tuple(program))
    elif causes := re.findall(_SANDBOX_ERROR, result.stderr.decode(errors="replace")):
        raise Fault(
            f"codex's own sandbox can't start here, so codex can't read any file: "
            f"{causes[-1].strip()[:300]}\n"
            "Run `crewline doctor` to see how to get a sandbox on this machine, then `crewline resume`."
        )


class CodexStream(EventStream):
    name = "codex"
    log_in_advice = "Log in with `codex login`, or set a valid key for its provider."

    def __init__(self, continued: Conversation | None = None) -> None:
        super().__init__(continued)
        self._open_call: str | None = None
        self._unauthorized_count = 0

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
                return display_tool_call(item["tool"].text or "shell", item)
            case "item.completed":
                return self._read_item(item)
            case "error":
                return self._read_retry(event["message"].text)
            case "turn.completed":
                self.complete, self._open_call = True, None
                totals = {name: event["usage"][name].count for name in ("input_tokens", "output_tokens")}
                self.usage = self.usage_of_this_call(Usage.model_validate(totals))
            case "turn.failed":
                self.error = provider_failure(event["error"]["message"].text, self.log_in_advice)
        return []

    def _read_item(self, item: LooseJson) -> list[str]:
        if item["id"].text == self._open_call:
            self._open_call = None
        if item["type"].text == "agent_message":
            self.text, self._unauthorized_count = item["text"].text, 0
            return display_lines(self.text)
        return display_lines(
            "\n".join(f"> {each['kind'].text} {each['path'].text}" for each in item["changes"].items)
        )

    def _read_retry(self, message: str) -> list[str]:
        failure = provider_failure(message, self.log_in_advice)
        self._unauthorized_count = self._unauthorized_count + 1 if "status 401" in message else 0
        # The first retry may bring a refreshed log-in.
        if failure.kind is FailureKind.USAGE_LIMIT or self._unauthorized_count > 1:
            self.fatal = failure
        return display_lines(message)
