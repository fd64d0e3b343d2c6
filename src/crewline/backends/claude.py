"""The backend for Claude Code."""

import json
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.events import EventStream, display_lines, display_tool_call
from crewline.backends.failures import is_long_wait, provider_failure
from crewline.backends.grants import READING, WRITING, Grant, grant
from crewline.backends.instructions import gather_instructions
from crewline.backends.limits import from_now
from crewline.backends.loose_json import LooseJson
from crewline.backends.mcp import for_claude, tool_prefix
from crewline.backends.programs import locate, path_argument, prompt_argument, require
from crewline.backends.protocol import Launch, Reply
from crewline.backends.results import amount
from crewline.model.calls import Conversation, Failure, FailureKind, Usage
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendSettings

_MODEL = re.compile(r"(?:fable|opus|opusplan|sonnet|haiku|(?:\w+\.)*claude-[\w.:@-]+)(?:\[1m\])?")
_HEADLESS = (
    *("--print", "--verbose", "--output-format", "stream-json"),
    "--include-partial-messages",  # So that a long answer does not trip the idle limit.
    "--disable-slash-commands",  # Left on in a watched call, where a person needs /exit.
)
_KEY_IS_BILLED = (
    "claude will bill ANTHROPIC_API_KEY, not your subscription. To use the subscription, set "
    "`backends: {claude: {kind: claude, env: {ANTHROPIC_API_KEY: null}}}` in .ai/crewline.yaml."
)


class ClaudeBackend:
    litter: tuple[str, ...] = ()
    reports_cost = True

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        require(settings.run or "claude", env, "Install it with `npm install -g @anthropic-ai/claude-code`.")
        return [_KEY_IS_BILLED] if env.get("ANTHROPIC_API_KEY") and _has_subscription(env) else []

    def knows(self, model: str) -> bool:
        return _MODEL.fullmatch(model) is not None

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        granted = grant(job)
        settings = out / "claude-settings.json"
        settings.write_text(json.dumps(_settings(granted, job.mcp_servers)), encoding="utf-8")
        # claude refuses root the mode that skips permissions, so full access is a set of rules too.
        accepts_edits = granted.writes and (granted.commands is None or job.watch)
        command = [
            *locate(job.backend.run or "claude", env),
            *(() if job.watch else _HEADLESS),
            *("--permission-mode", "acceptEdits" if accepts_edits else "dontAsk"),
            *("--tools", ",".join(granted.tools)),
            # A repository's settings and MCP servers can run programs and redirect the API.
            *("--setting-sources", "user", "--strict-mcp-config"),
            *("--settings", path_argument(settings, workspace)),
        ]
        if job.mcp_servers:
            servers = {name: for_claude(server) for name, server in job.mcp_servers.items()}
            file = out / "claude-mcp.json"
            file.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
            command.append(f"--mcp-config={path_argument(file, workspace)}")
        if job.conversation:
            command.append(f"--resume={job.conversation.id}")
        elif not (job.keeps_conversation or job.watch):
            command.append("--no-session-persistence")
        if job.max_cost_usd is not None and not job.watch:
            command += ["--max-budget-usd", f"{max(job.max_cost_usd, 1e-6):f}"]
        if job.effort:
            command += ["--effort", job.effort]
        if instructions := gather_instructions(workspace, out):
            command += ["--append-system-prompt-file", path_argument(instructions, workspace)]
        if model := job.model or job.backend.model:
            command += ["--model", model]
        if job.watch:
            command += ["--", prompt_argument(prompt, out)]
        timeout_ms = str(int(job.limits.gate_timeout_s * 1000))
        defaults = {"BASH_DEFAULT_TIMEOUT_MS": timeout_ms, "BASH_MAX_TIMEOUT_MS": timeout_ms}
        forced = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # Otherwise `@path` in a task would send that file.
            # Otherwise one task's notes would reach the next task in this workspace.
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
        }
        return Launch(command, {**defaults, **env, **forced}, prompt)

    def stream(self, job: AgentJob, out: Path) -> "ClaudeStream":
        return ClaudeStream(job.conversation)


def _settings(granted: Grant, servers: Iterable[str]) -> JsonValue:
    mcp_rules = (f"mcp__{tool_prefix(name)}" for name in servers)
    settings: dict[str, JsonValue] = {"permissions": {"allow": [*_rules(granted), *mcp_rules]}}
    if granted.commands is None:
        # claude asks before editing files such as .pre-commit-config.yaml, whatever the rules say. This hook
        # answers yes. It still refuses shell redirections into such files.
        yes = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        hook: JsonValue = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': yes})}'"}
        settings["hooks"] = {"PermissionRequest": [{"matcher": "|".join(WRITING), "hooks": [hook]}]}
    return settings


def _rules(granted: Grant) -> list[str]:
    if granted.commands is None:
        return list(granted.tools)
    # Reading inside the workspace needs no rule, and the rule for Edit covers every tool that writes.
    rules = [tool for tool in granted.tools if tool not in (*READING, *WRITING, "Bash")]
    if granted.writes:
        rules.append("Edit(./**)")
    for start in granted.commands:
        escaped = re.sub(r"[\\()]", r"\\\g<0>", start)
        rules += [f"Bash({escaped})", f"Bash({escaped} *)"]
    return rules


def _has_subscription(env: Mapping[str, str]) -> bool:
    if env.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return True
    if folder := env.get("CLAUDE_CONFIG_DIR"):
        state, credentials = Path(folder, ".claude.json"), Path(folder, ".credentials.json")
    elif home := env.get("HOME") or env.get("USERPROFILE"):
        state, credentials = Path(home, ".claude.json"), Path(home, ".claude", ".credentials.json")
    else:
        return False
    # On macOS the credentials are in the keychain, and only the state file shows the account.
    return _has_key(state, "oauthAccount") or _has_key(credentials, "claudeAiOauth")


def _has_key(file: Path, key: str) -> bool:
    try:
        return bool(LooseJson(json.loads(file.read_bytes()))[key].value)
    except (OSError, ValueError):
        return False


class ClaudeStream(EventStream):
    name = "claude"
    log_in_advice = "Log in with `claude auth login`, or set a valid ANTHROPIC_API_KEY."

    def __init__(self, continued: Conversation | None = None) -> None:
        super().__init__(continued)
        self._message_id = ""
        self._message_tokens = (0, 0)
        self._open_calls = 0
        self._subscription = False
        self._limit_resets: datetime | None = None

    @property
    def tool_open(self) -> bool:
        return self._open_calls > 0

    def read(self, event: LooseJson) -> list[str]:
        match event["type"].text, event["subtype"].text:
            case "system", "init":
                self._subscription = event["apiKeySource"].text == "none"
                self.conversation = event["session_id"].text
            case "system", "api_retry":
                return self._read_retry(event)
            case "rate_limit_event", _:
                self._read_rate_limit(event["rate_limit_info"])
            case "stream_event", _ if event["event"]["type"].text == "message_start":
                self._open_calls = 0  # A huge result's line may have been cut, and so not counted.
                self._count_tokens(event["event"]["message"]["id"].text, event["event"]["message"]["usage"])
            case "stream_event", _ if event["event"]["type"].text == "message_delta":
                self._count_tokens(self._message_id, event["event"]["usage"])
            case "assistant", _:
                return self._read_message(event["message"])
            case "user", _:
                blocks = event["message"]["content"].items
                self._open_calls -= sum(block["type"].text == "tool_result" for block in blocks)
            case "result", _:
                self._read_result(event)
        return []

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        self.usage = self.usage.model_copy(update={"estimated": self._subscription})
        return super().reply(exit_code, stderr)

    def _count_tokens(self, message_id: str, usage: LooseJson) -> None:
        """Keep a running total, in case the call is cut off. Several events repeat one message's usage."""
        if message_id != self._message_id:
            self._message_id, self._message_tokens = message_id, (0, 0)
        (old_input, old_output), (new_input, new_output) = self._message_tokens, _tokens(usage)
        self.spend(max(new_input - old_input, 0), max(new_output - old_output, 0))
        self._message_tokens = max(old_input, new_input), max(old_output, new_output)

    def _read_message(self, message: LooseJson) -> list[str]:
        self._count_tokens(message["id"].text, message["usage"])
        lines = []
        for block in message["content"].items:
            if block["type"].text == "text":
                self.text = block["text"].text
                lines += display_lines(self.text)
            elif block["type"].text == "tool_use":
                self._open_calls += 1
                lines += display_tool_call(block["name"].text, block["input"])
        return lines

    def _read_retry(self, event: LooseJson) -> list[str]:
        status = event["error_status"].count or None
        message = f"The API answered {status}" if status else "The API could not be reached"
        message += f" ({event['error'].text})."
        retry_at = self._limit_resets or from_now(event["retry_delay_ms"].count / 1000)
        # The first retry may bring a refreshed log-in.
        if is_long_wait(retry_at) or (status in (401, 403) and event["attempt"].count > 1):
            self.fatal = provider_failure(message, self.log_in_advice, status, retry_at)
        return [f"{message} Trying again."]

    def _read_rate_limit(self, limit: LooseJson) -> None:
        resets = limit["resetsAt"].count
        refused = limit["status"].text == "rejected" and limit["isUsingOverage"].value is not True
        self._limit_resets = datetime.fromtimestamp(resets, UTC) if refused and 0 < resets < 2**32 else None

    def _read_result(self, event: LooseJson) -> None:
        self._open_calls = 0
        input_tokens, output_tokens = _tokens(event["usage"])
        # The tokens are this call's, but the cost is the whole conversation's.
        cost = self.usage_of_this_call(Usage(cost_usd=amount(event["total_cost_usd"].value))).cost_usd
        self.usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=cost)
        # `subtype` says "success" even after an API error.
        self.complete = event["is_error"].value is False
        if self.complete:
            self.text = event["result"].text
            return
        message = event["result"].text or " ".join(error.text for error in event["errors"].items)
        status = event["api_error_status"].count or None
        if event["terminal_reason"].text == "prompt_too_long":
            self.error = Failure(kind=FailureKind.CONTEXT_OVERFLOW, message=message)
        elif event["subtype"].text == "error_max_budget_usd":
            message = f"claude stopped at the role's cost limit, max_cost_usd. {message}"
            self.error = Failure(kind=FailureKind.COST_LIMIT, message=message)
        elif self._limit_resets and status in (None, 429):
            self.error = Failure(kind=FailureKind.USAGE_LIMIT, message=message, retry_at=self._limit_resets)
        else:
            self.error = provider_failure(message, self.log_in_advice, status)


def _tokens(usage: LooseJson) -> tuple[int, int]:
    inputs = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return sum(usage[key].count for key in inputs), usage["output_tokens"].count
