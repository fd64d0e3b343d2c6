"""Where each agent CLI keeps its log-in, settings and state, and which CLIs a backend may start."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from crewline.model.acp_agents import acp_agent_name
from crewline.model.settings import BackendKind, BackendSettings
from crewline.sandbox.places import place

_CLAUDE_STATE = ".claude.json"
CLAUDE_LOG_IN_VARIABLE = "CLAUDE_SECURESTORAGE_CONFIG_DIR"


@dataclass(frozen=True, kw_only=True)
class CliFolder:
    """The layout of one CLI's own folder, such as ~/.claude."""

    variable: str
    """The environment variable that moves the folder."""
    default: str
    """Its name in the home folder."""
    log_in: str
    """The log-in file that the CLI renews. Empty if it has none."""
    settings: str
    """The settings file. It may contain an API key, so other jobs can't read it."""
    state: tuple[str, ...]
    """Glob patterns of the entries that the CLI writes as it runs."""
    trusted_files: tuple[str, ...]
    """Other files that the CLI would obey, so an agent must not create them."""
    subfolder: str = ""
    """The folder's name, if `variable` names the parent folder and not the folder itself."""
    secrets: tuple[str, ...] = ()
    """Other entries that contain credentials."""
    conversations: str = ""
    """The subfolder where the CLI records its conversations."""

    def users_folder(self, env: Mapping[str, str]) -> Path | None:
        chosen = env.get(self.variable) and place(f"${self.variable}/{self.subfolder}", env)
        return chosen or place(f"$HOME/{self.default}", env)

    def log_ins(self, folder: Path) -> list[Path]:
        return [folder / self.log_in] if self.log_in else []

    def is_state(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.state)


CLI_FOLDERS = {
    "claude": CliFolder(
        variable="CLAUDE_CONFIG_DIR",
        default=".claude",
        log_in=".credentials.json",
        settings="settings.json",
        state=(
            *("projects", "shell-snapshots", "session-env", "sessions", "todos", "tasks", "plans", "debug"),
            *("backups", "file-history", "statsig", "telemetry", "cache", "ide", "history.jsonl"),
            *(f"{_CLAUDE_STATE}*", "*.lock", "*.lock.owner*", ".credentials.json.tmp*"),
        ),
        trusted_files=("CLAUDE.md", "settings.local.json", ".config.json", "output-styles"),
        conversations="projects",
    ),
    "codex": CliFolder(
        variable="CODEX_HOME",
        default=".codex",
        log_in="auth.json",
        settings="config.toml",
        state=(
            *("*.sqlite*", "log", "tmp", ".tmp", "shell_snapshots", "*sessions", "memories", "cache"),
            *("*.jsonl", "*cache.json", "installation_id", "*lock", "*locks", ".auth-*"),
        ),
        trusted_files=("AGENTS.md", "AGENTS.override.md", "hooks.json", "prompts", ".env"),
        conversations="sessions",
    ),
    "gemini": CliFolder(
        variable="GEMINI_CLI_HOME",
        default=".gemini",
        log_in="oauth_creds.json",
        settings="settings.json",
        state=("tmp", "history", "projects.json*", "state.json", "installation_id", "*.lock"),
        trusted_files=("GEMINI.md", ".env", "policies", "trustedFolders.json"),
        subfolder=".gemini",
        secrets=(".env", "gemini-credentials.json", "mcp-oauth-tokens.json", "tmp", "history"),
    ),
    "copilot": CliFolder(
        variable="COPILOT_HOME",
        default=".copilot",
        log_in="",  # Its token is never renewed, and shares config.json with the list of trusted folders.
        settings="settings.json",
        state=("session-state", "session-store*", "logs", "ide", "*history*", "*.db*", "*.lock"),
        trusted_files=(
            *("config.json", "mcp-config.json", "lsp-config.json"),
            *("copilot-instructions.md", "instructions"),
        ),
        secrets=("config.json", "mcp-config.json", "mcp-oauth-config", "mcp-secrets", "session-state"),
    ),
    "cursor": CliFolder(
        variable="CURSOR_CONFIG_DIR",
        default=".cursor",
        log_in="auth.json",
        settings="cli-config.json",
        state=("projects", "chats", "acp-sessions", "*.lock"),
        trusted_files=("mcp.json", "hooks.json"),
        secrets=("mcp.json", "chats", "acp-sessions"),
    ),
}
"""OpenCode is missing because it has several folders, and keeps its log-in among its state."""


def may_start_any_cli(backend: BackendSettings) -> bool:
    """Whether the backend is a program that may wrap any agent CLI, and so needs all of their log-ins.

    That is true of a `command`, and of an ACP agent that crewline doesn't know, which may be an adapter.
    """
    return backend.kind in (BackendKind.COMMAND, BackendKind.ACP) and not acp_agent_name(backend)


def clis_of(backend: BackendSettings) -> tuple[str, ...]:
    """The names of the CLIs whose folders and log-ins the backend gets."""
    if may_start_any_cli(backend):
        return (*CLI_FOLDERS, "opencode")
    return (acp_agent_name(backend) or backend.kind,)


def claude_state_file(env: Mapping[str, str]) -> Path | None:
    variable = "CLAUDE_CONFIG_DIR" if env.get("CLAUDE_CONFIG_DIR") else "HOME"
    return place(f"${variable}/{_CLAUDE_STATE}", env)


def log_in_file(name: str, env: Mapping[str, str]) -> Path | None:
    layout = CLI_FOLDERS[name]
    if name == "claude" and CLAUDE_LOG_IN_VARIABLE in env:  # an empty value means the usual folder
        env = {**env, layout.variable: env[CLAUDE_LOG_IN_VARIABLE]}
    folder = layout.users_folder(env)
    return folder and folder / layout.log_in
