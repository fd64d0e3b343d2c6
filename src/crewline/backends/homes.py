"""The agent CLIs' own folders, inside the sandbox.

Each CLI but OpenCode gets a stand-in for its folder: links to the user's settings, which stay read-only, and
to the log-in. All other state is new, and thrown away, except that a run keeps its authors' conversations.
The user's later sessions would trust it: a shell snapshot is run, and a project's memory is obeyed.

A sandbox with no mounts can't do that. There a CLI has its real folder, with the settings read-only.
"""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from crewline.model.acp_agents import acp_agent_name
from crewline.model.settings import BackendKind, BackendSettings
from crewline.sandbox.confinement import Confinement
from crewline.sandbox.places import make_folder, place
from crewline.sandbox.view import Appearance, Mount

AGENT = "CREWLINE_SANDBOX_AGENT"
"""In a launch's variables, for `furnish` alone: which ACP agent this is."""
READ_ONLY = "CREWLINE_SANDBOX_READ_ONLY"
"""Likewise: a folder that the agent must not change."""

_CLAUDE_STATE = ".claude.json"
_CLAUDE_STORE = "CLAUDE_SECURESTORAGE_CONFIG_DIR"
_OPENCODE_STATE = ("$XDG_DATA_HOME/opencode", "$XDG_STATE_HOME/opencode", "$XDG_CACHE_HOME/opencode")
_OPENCODE_SETTINGS = ("$XDG_CONFIG_HOME/opencode", "$OPENCODE_CONFIG_DIR", "$HOME/.opencode")
_CURSOR_LOG_IN = "$XDG_CONFIG_HOME/cursor/auth.json"
_RECORDS = ("projects", "backups", "file-history", "shell-snapshots", "sessions", "shell_snapshots")
_EXTENSIONS = ("agents", "commands", "hooks", "plugins", "rules", "skills", "extensions")


@dataclass(frozen=True)
class _Home:
    variable: str
    default: str
    log_in: str
    settings: str
    """It may hold a key too."""
    state: tuple[str, ...]
    obeyed: tuple[str, ...]
    """More files that the CLI would obey, if an agent made them."""
    inside: str = ""
    """Its folder's name, if the variable stands for the whole home folder."""
    secrets: tuple[str, ...] = ()
    conversations: str = ""
    """The folder that holds them."""

    def real(self, env: Mapping[str, str]) -> Path | None:
        chosen = env.get(self.variable) and place(f"${self.variable}/{self.inside}", env)
        return chosen or place(f"$HOME/{self.default}", env)

    def log_ins(self, real: Path) -> list[Path]:
        return [real / self.log_in] if self.log_in else []

    def is_state(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.state)


_HOMES = {
    "claude": _Home(
        "CLAUDE_CONFIG_DIR",
        ".claude",
        ".credentials.json",
        "settings.json",
        (
            *("projects", "shell-snapshots", "session-env", "sessions", "todos", "tasks", "plans", "debug"),
            *("backups", "file-history", "statsig", "telemetry", "cache", "ide", "history.jsonl"),
            *(f"{_CLAUDE_STATE}*", "*.lock", "*.lock.owner*", ".credentials.json.tmp*"),
        ),
        ("CLAUDE.md", "settings.local.json", ".config.json", "output-styles"),
        conversations="projects",
    ),
    "codex": _Home(
        "CODEX_HOME",
        ".codex",
        "auth.json",
        "config.toml",
        (
            *("*.sqlite*", "log", "tmp", ".tmp", "shell_snapshots", "*sessions", "memories", "cache"),
            *("*.jsonl", "*cache.json", "installation_id", "*lock", "*locks", ".auth-*"),
        ),
        ("AGENTS.md", "AGENTS.override.md", "hooks.json", "prompts", ".env"),
        conversations="sessions",
    ),
    "gemini": _Home(
        "GEMINI_CLI_HOME",
        ".gemini",
        "oauth_creds.json",
        "settings.json",
        ("tmp", "history", "projects.json*", "state.json", "installation_id", "*.lock"),
        ("GEMINI.md", ".env", "policies", "trustedFolders.json"),
        inside=".gemini",
        secrets=(".env", "gemini-credentials.json", "mcp-oauth-tokens.json", "tmp", "history"),
    ),
    # Its token is never refreshed, and shares config.json with the list of trusted folders.
    "copilot": _Home(
        "COPILOT_HOME",
        ".copilot",
        "",
        "settings.json",
        ("session-state", "session-store*", "logs", "ide", "*history*", "*.db*", "*.lock"),
        ("config.json", "mcp-config.json", "lsp-config.json", "copilot-instructions.md", "instructions"),
        secrets=("config.json", "mcp-config.json", "mcp-oauth-config", "mcp-secrets", "session-state"),
    ),
    "cursor": _Home(
        "CURSOR_CONFIG_DIR",
        ".cursor",
        "auth.json",
        "cli-config.json",
        ("projects", "chats", "acp-sessions", "*.lock"),
        ("mcp.json", "hooks.json"),
        secrets=("mcp.json", "chats", "acp-sessions"),
    ),
}


def _clis(kind: BackendKind | None, agent: str) -> tuple[str, ...]:
    """The CLIs whose folders a backend gets."""
    if agent:
        return (agent,)
    # A program of the user's may start any of these, and so may an adapter for ACP.
    if kind in (BackendKind.COMMAND, BackendKind.ACP):
        return (*_HOMES, "opencode")
    return (kind,) if kind else ()


def clis_of(backend: BackendSettings) -> tuple[str, ...]:
    return _clis(backend.kind, acp_agent_name(backend))


def furnish(
    confinement: Confinement, kind: BackendKind | None, folder: Path, conversations: Path | None = None
) -> None:
    """Opens that backend's folders, and hides the others' log-ins. A gate has no `kind`.

    `conversations` is where the CLI's record of this call is to be kept.
    """
    view, env = confinement.view, confinement.env
    agent = env.pop(AGENT, "") if kind is BackendKind.ACP else ""
    clis = _clis(kind, agent)
    if kind and (read_only := env.pop(READ_ONLY, "")):
        view.readable(Path(read_only))
    if kind in (BackendKind.ACP, BackendKind.API):  # They start our own code, maybe from the hidden checkout.
        view.readable(Path(sys.prefix), Path(__file__).parent.parent)
    for name, home in _HOMES.items():
        _hide(confinement, name, home, os.environ)
        real = home.real(env)
        is_own = name in (kind, agent) or (name, kind) == ("gemini", BackendKind.ACP)
        if not (real and name in clis and (is_own or real.is_dir())):
            continue
        if name == "cursor" and (log_in := place(_CURSOR_LOG_IN, env)):
            view.writable(log_in)
        if name == "codex" and os.access(real / home.log_in, os.F_OK):
            # This is no address, so it can't spend a token that it might fail to save. See log_ins.py.
            env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = "renewed outside the sandbox"
        if not confinement.can_mount:
            _open_real(confinement, name, home, real)
            continue
        _stand_in(confinement, name, home, real, folder / name)
        if is_own and conversations and home.conversations:
            (inside := folder / name / "home" / home.conversations).mkdir(exist_ok=True)
            conversations.mkdir(parents=True, exist_ok=True)
            view.replace(inside, conversations)
    _furnish_opencode(confinement, is_open="opencode" in clis, is_own=kind is BackendKind.OPENCODE)


def _furnish_opencode(confinement: Confinement, *, is_open: bool, is_own: bool) -> None:
    """Its log-in lies among its state, which all calls and the user share."""
    state = [path for each in _OPENCODE_STATE if (path := place(each, confinement.env))]
    settings = [path for each in _OPENCODE_SETTINGS if (path := place(each, confinement.env))]
    if not is_open:
        confinement.view.hide(*state[:1], *settings[:1])
        return
    for path in state + settings[:1] if is_own else []:
        make_folder(path)
    confinement.view.writable(*state)
    for path in settings:  # it stops if it can't make this file
        if confinement.can_mount:
            confinement.view.pretend_exists(path / ".gitignore")
        elif is_own and os.access(path, os.W_OK) and not os.path.lexists(path / ".gitignore"):
            (path / ".gitignore").write_text("node_modules\npackage*.json\nbun.lock\n.gitignore\n")


def _state_file(env: Mapping[str, str]) -> Path | None:
    return place(f"${'CLAUDE_CONFIG_DIR' if env.get('CLAUDE_CONFIG_DIR') else 'HOME'}/{_CLAUDE_STATE}", env)


def log_in_file(name: str, env: Mapping[str, str]) -> Path | None:
    home = _HOMES[name]
    if name == "claude" and _CLAUDE_STORE in env:  # an empty value means the usual folder
        env = {**env, home.variable: env[_CLAUDE_STORE]}
    folder = home.real(env)
    return folder and folder / home.log_in


def _hide(confinement: Confinement, name: str, home: _Home, env: Mapping[str, str]) -> None:
    if real := home.real(env):
        private = (home.settings, *home.secrets, *_RECORDS)
        confinement.view.hide(*home.log_ins(real), *(real / each for each in private))
    if name == "claude":
        confinement.view.hide(*filter(None, (_state_file(env), log_in_file(name, env))))
    if name == "cursor" and (log_in := place(_CURSOR_LOG_IN, env)):
        confinement.view.hide(log_in)


def _stand_in(confinement: Confinement, name: str, home: _Home, real: Path, folder: Path) -> None:
    view, env = confinement.view, confinement.env
    own = folder / "home" / home.inside  # one level down, since claude takes a lock beside it
    own.mkdir(parents=True)
    view.readable(real)
    for path in real.iterdir() if real.is_dir() else []:
        if not home.is_state(path.name):
            (own / path.name).symlink_to(path)
        elif path.is_dir() and not path.name.endswith("lock"):
            (own / path.name).mkdir()
            view.replace(path, own / path.name)
    if name == "claude":
        # A copy, since it can name MCP servers.
        if (state := _state_file(env)) and state.is_file():
            view.replace(state, Path(shutil.copy(state, own)))
        # It can't take its lock in that read-only folder, and so never spends the token. See log_ins.py.
        if log_in := log_in_file(name, env):
            view.readable(log_in)
            env[_CLAUDE_STORE] = str(log_in.parent)
    view.readable(real / home.settings, *(real / each for each in home.secrets if each not in home.state))
    view.writable(folder, *home.log_ins(real))
    env[home.variable] = str(folder / "home")
    if name == "cursor":
        env["CURSOR_DATA_DIR"] = str(own)


def _open_real(confinement: Confinement, name: str, home: _Home, real: Path) -> None:
    """No variable changes: on macOS, claude would then look for another entry in the Keychain."""
    view = confinement.view
    make_folder(real)
    if sys.platform == "linux":  # A file would be put in the place of each that is missing.
        for each in _EXTENSIONS:
            make_folder(real / each)
    view.writable(real)
    for path in real.iterdir() if real.is_dir() else []:
        if home.is_state(path.name) or path.name == home.log_in:
            view.mounts.pop(os.path.realpath(path), None)  # no longer hidden, and as writable as its folder
        else:
            view.readable(path)
    for each in (home.settings, *home.obeyed, *_EXTENSIONS):  # `readable` passes over those that are missing
        view.mounts[str(real.resolve() / each)] = Mount(Appearance.READ_ONLY)
    if name == "claude":
        view.readable(*filter(None, [_state_file(confinement.env)]))  # it can name MCP servers
        if (log_in := log_in_file(name, confinement.env)) and log_in.parent != real:
            view.readable(log_in)
    if sys.platform == "darwin" and (keychains := place("$HOME/Library/Keychains", confinement.env)):
        if name == "claude":
            lock = f"{real.resolve()}.lock"  # it exists only during a refresh
            view.mounts[lock] = Mount(Appearance.WRITABLE, lock)
            view.writable(keychains)
        elif name in ("copilot", "cursor"):
            view.readable(keychains)


def replaced_log_ins(env: Mapping[str, str], folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file that a call has saved in place of our link, with the user's own."""
    for name, home in _HOMES.items():
        new = folder / name / "home" / home.inside / home.log_in
        # An agent could put a link anywhere on that path.
        is_saved = os.access(new, os.R_OK) and new.is_file()
        if (
            is_saved
            and new.resolve() == folder.resolve() / new.relative_to(folder)
            and (real := home.real(env))
        ):
            yield new, real / home.log_in
