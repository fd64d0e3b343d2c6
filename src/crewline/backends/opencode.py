"""The backend for OpenCode."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path

from pydantic import JsonValue

from crewline.backends.events import EventStream, display_lines, display_tool_call
from crewline.backends.failures import lasting_refusal, misconfigured, provider_failure
from crewline.backends.grants import READING, WEB, Grant, grant
from crewline.backends.instructions import gather_instructions
from crewline.backends.limits import from_now
from crewline.backends.loose_json import LooseJson
from crewline.backends.mcp import for_opencode, tool_prefix
from crewline.backends.programs import locate, prompt_argument, require
from crewline.backends.protocol import Launch, Reply
from crewline.backends.results import amount
from crewline.model.calls import Failure, FailureKind
from crewline.model.errors import BadInput
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendSettings
from crewline.workspace.files import remove

_CONFIG = "OPENCODE_CONFIG_CONTENT"
_SETTINGS_FILES = ("opencode.json", "opencode.jsonc")
_PROJECT_CONFIG = (".opencode", *_SETTINGS_FILES)
_AGENT = "crewline"
_MODEL = re.compile(r"\w[\w.-]*/[\w./:@-]+")
_STRING = r'("(?:\\.|[^"\\])*")'
_MAX_BROKEN_STEPS = 5
# A `small` model only writes titles and summaries.
_LOGGED_ERROR = (
    rf'(?m)^timestamp=\S+ level=ERROR \S+ message="stream error" .* small=false .*?error\.error={_STRING}'
)


class OpencodeBackend:
    litter: tuple[str, ...] = _PROJECT_CONFIG
    reports_cost = True

    def check(self, settings: BackendSettings, env: Mapping[str, str]) -> list[str]:
        require(settings.run or "opencode", env, "Install it with `npm install -g opencode-ai`.")
        _users_config(env)
        return []

    def knows(self, model: str) -> bool:
        return _MODEL.fullmatch(model) is not None

    def launch(
        self, job: AgentJob, prompt: str, workspace: Path, out: Path, env: Mapping[str, str]
    ) -> Launch:
        granted = grant(job)
        # OpenCode imports a repository's plug-ins whatever its flags say, even with --pure. These paths are
        # in `litter`, so removing them is not part of the agent's change.
        for name in _PROJECT_CONFIG:
            if _has_plugins(workspace / name):
                remove(workspace / name)
        config = _users_config(env)
        agents = config.get("agent")

        mcp_rules = {f"{tool_prefix(name)}_*": "allow" for name in job.mcp_servers}
        # OpenCode applies an agent's rules after the user's, and the last rule that matches wins.
        agent: JsonValue = {"mode": "primary", "permission": {**_permissions(granted), **mcp_rules}}
        servers: dict[str, JsonValue] = {name: {"enabled": False} for name in _users_servers(env)}
        servers |= {name: for_opencode(server) for name, server in job.mcp_servers.items()}
        if servers:
            config["mcp"] = servers
        config["agent"] = {**(agents if isinstance(agents, dict) else {}), _AGENT: agent}
        config["snapshot"] = False  # crewline takes its own snapshots.
        if instructions := gather_instructions(workspace, out):
            listed = [item.value for item in LooseJson(config)["instructions"].items]
            config["instructions"] = [*listed, str(instructions)]
        command = locate(job.backend.run or "opencode", env)
        if job.watch:
            command += ["--agent", _AGENT, f"--prompt={prompt_argument(prompt, out)}"]
        else:
            command += [
                *("run", "--format", "json", "--agent", _AGENT, "--dir", "."),
                *("--print-logs", "--log-level", "ERROR"),
                *("--title", _AGENT),  # Otherwise it pays for a model call to invent a title.
                *(["--session", job.conversation.id] if job.conversation else []),
                *(["--variant", job.effort] if job.effort else []),
            ]
        if granted.commands is None:
            command.append("--auto")  # Otherwise a rule that says "ask" ends the run.
        else:
            config |= {"formatter": False, "lsp": False}  # Both run the repository's own programs.
        if model := job.model or job.backend.model:
            command += ["--model", model]
        defaults = {
            "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": str(int(job.limits.gate_timeout_s * 1000))
        }
        forced = {
            _CONFIG: json.dumps(config),
            # A project's config can widen permissions and start MCP servers.
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "PWD": str(workspace),  # OpenCode works in $PWD, not in its real working directory.
        }
        return Launch(command, {**defaults, **env, **forced}, prompt)

    def stream(self, job: AgentJob, out: Path) -> "OpencodeStream":
        return OpencodeStream()


def _has_plugins(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob("plugin*")) or any(_has_plugins_key(path / name) for name in _SETTINGS_FILES)
    return _has_plugins_key(path)


def _has_plugins_key(file: Path) -> bool:
    # A JSON escape can spell the key.
    return file.is_file() and re.search(rb"plugin|\\u00", file.read_bytes()) is not None


def _users_servers(env: Mapping[str, str]) -> list[str]:
    folder = Path(env.get("XDG_CONFIG_HOME") or Path(env.get("HOME", "/"), ".config"), "opencode")
    files = [folder / name for name in ("config.json", *_SETTINGS_FILES)]
    configs = [_users_config(env)]
    for file in filter(None, (*files, env.get("OPENCODE_CONFIG"))):
        with suppress(OSError, ValueError, BadInput):  # OpenCode reports a bad file itself.
            configs.append(_parse_jsonc(Path(file).read_text(encoding="utf-8")))
    return [name for config in configs if isinstance(named := config.get("mcp"), dict) for name in named]


def _users_config(env: Mapping[str, str]) -> dict[str, JsonValue]:
    return _parse_jsonc(env.get(_CONFIG, ""))


def _parse_jsonc(text: str) -> dict[str, JsonValue]:
    # Drop comments, then trailing commas.
    text = re.sub(rf"{_STRING}|//[^\n]*|/\*[\s\S]*?\*/", r"\1", text)
    text = re.sub(rf"{_STRING}|,(?=\s*[}}\]])", r"\1", text)
    try:
        config = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise BadInput(f"{_CONFIG} is not valid JSON ({error}). Fix or unset that variable.") from None
    if not isinstance(config, dict):
        raise BadInput(f"{_CONFIG} is not a JSON object. Fix or unset that variable.")
    return config


def _permissions(granted: Grant) -> dict[str, JsonValue]:
    allowed = {tool.lower(): tool in granted.tools for tool in (*READING, *WEB)} | {"edit": granted.writes}
    if granted.commands is None:
        # Allowing nothing by name leaves the user's own denials in force.
        return {tool: "deny" for tool, allow in (allowed | {"task": False}).items() if not allow}
    rules: dict[str, JsonValue] = {"*": "deny", **{tool: "allow" for tool in allowed if allowed[tool]}}
    if granted.writes:
        rules["edit"] = {"*": "allow", ".git/*": "deny"}  # Git's settings can name a program to run.
    if granted.commands:
        rules["bash"] = {"*": "deny", **{f"{start} *": "allow" for start in granted.commands}}
    return rules


class OpencodeStream(EventStream):
    name = "opencode"
    log_in_advice = "Log in with `opencode auth login`, or set a valid key for its provider."
    tool_open = None  # It shows a tool call only once that has finished.

    def __init__(self) -> None:
        super().__init__()
        self._broken_steps = 0

    def read(self, event: LooseJson) -> list[str]:
        part = event["part"]
        self.conversation = self.conversation or event["sessionID"].text
        match event["type"].text:
            case "step_start":
                self.complete, self.text = False, ""
            case "text":
                self.text = f"{self.text[-1_000_000:]}\n{part['text'].text}".lstrip()
                return display_lines(part["text"].text)
            case "tool_use":
                return display_tool_call(part["tool"].text, part["state"]["input"])
            case "step_finish":
                self._read_step(part)
            case "error":
                self.complete, self.error = False, self._failure(event["error"])
                return display_lines(self.error.message)
        return []

    def read_log(self, end: str) -> None:
        """OpenCode reports a spent quota only in its log, and then waits silently for the reset."""
        for quoted in re.findall(_LOGGED_ERROR, end):
            message = re.sub(r"^AI_\w+: |\\n", " ", quoted[1:-1]).replace('\\"', '"')
            self.fatal = self.fatal or lasting_refusal(message, self.log_in_advice)

    def reply(self, exit_code: int | None, stderr: str) -> Reply:
        if not self.error:
            self.read_log(stderr)
        # The event for this says only "unexpected server error".
        if self.error and not self.usage.input_tokens and "ModelNotFoundError" in stderr:
            self.error = misconfigured(
                "opencode does not know this model", "Pick one that `opencode models` lists."
            )
        return super().reply(exit_code, stderr)

    def _read_step(self, part: LooseJson) -> None:
        tokens, reason = part["tokens"], part["reason"].text
        self.spend(
            tokens["input"].count + tokens["cache"]["read"].count + tokens["cache"]["write"].count,
            tokens["output"].count + tokens["reasoning"].count,
            # Zero means that OpenCode has no price for the model.
            amount(part["cost"].value) or None,
        )
        # There is no closing event, so the last step's reason decides.
        self.complete = reason in ("stop", "length")
        self._broken_steps = 0 if self.complete or reason == "tool-calls" else self._broken_steps + 1
        if self._broken_steps >= _MAX_BROKEN_STEPS:  # OpenCode would retry forever, with no pause.
            self.fatal = Failure(kind=FailureKind.TRANSIENT, message="The model's replies keep breaking off.")

    def _failure(self, error: LooseJson) -> Failure:
        name, data = error["name"].text, error["data"]
        message = data["message"].text or name
        if name == "ContextOverflowError":
            return Failure(kind=FailureKind.CONTEXT_OVERFLOW, message=message)
        if name == "ProviderAuthError":
            return misconfigured(message, self.log_in_advice)
        retry_at = _retry_after(data["responseHeaders"]["retry-after"].text)
        return provider_failure(message, self.log_in_advice, data["statusCode"].count or None, retry_at)


def _retry_after(header: str) -> datetime | None:
    try:
        return from_now(int(header)) if header.isdigit() else parsedate_to_datetime(header).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
