"""The agent CLIs' own folders, inside the sandbox.

claude, codex and Gemini CLI each get a stand-in for theirs: links to the user's settings, which stay
read-only, and to the log-in, which can be refreshed. All other state is new, and thrown away, except that
a run keeps its authors' conversations. The user's
later sessions would trust it: a shell snapshot is run, and a project's memory is obeyed.
"""

import contextlib
import json
import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from crewline.model.settings import BackendKind
from crewline.sandbox.confinement import Confinement
from crewline.sandbox.places import make_folder, place

_LARGEST_LOG_IN = 1_000_000
_CLAUDE_STATE = ".claude.json"
_OPENCODE_STATE = ("$XDG_DATA_HOME/opencode", "$XDG_STATE_HOME/opencode", "$XDG_CACHE_HOME/opencode")
_OPENCODE_SETTINGS = ("$XDG_CONFIG_HOME/opencode", "$OPENCODE_CONFIG_DIR", "$HOME/.opencode")


@dataclass(frozen=True)
class _Home:
    variable: str
    log_in: str
    settings: str
    """It may hold a key too."""
    state: tuple[str, ...]
    inside: str = ""
    """Its folder's name, if the variable stands for the whole home folder."""
    secrets: tuple[str, ...] = ()
    conversations: str = ""
    """The folder that holds them."""

    def real(self, env: Mapping[str, str]) -> Path | None:
        variable = "HOME" if self.inside and not env.get(self.variable) else self.variable
        return place(f"${variable}/{self.inside}", env)


_HOMES = {
    BackendKind.CLAUDE: _Home(
        "CLAUDE_CONFIG_DIR",
        ".credentials.json",
        "settings.json",
        (
            *("projects", "shell-snapshots", "session-env", "sessions", "todos", "tasks", "plans", "debug"),
            *("backups", "file-history", "statsig", "telemetry", "cache", "ide", "history.jsonl"),
            *(f"{_CLAUDE_STATE}*", "*.lock"),
        ),
        conversations="projects",
    ),
    BackendKind.CODEX: _Home(
        "CODEX_HOME",
        "auth.json",
        "config.toml",
        (
            *("*.sqlite*", "log", "tmp", ".tmp", "shell_snapshots", "*sessions", "memories", "cache"),
            *("*.jsonl", "*cache.json", "installation_id", "*lock", "*locks"),
        ),
        conversations="sessions",
    ),
    BackendKind.ACP: _Home(
        "GEMINI_CLI_HOME",
        "oauth_creds.json",
        "settings.json",
        ("tmp", "history", "projects.json*", "state.json", "installation_id", "*.lock"),
        inside=".gemini",
        secrets=(".env", "gemini-credentials.json", "mcp-oauth-tokens.json", "tmp", "history"),
    ),
}


def furnish(
    confinement: Confinement, kind: BackendKind | None, folder: Path, conversations: Path | None = None
) -> None:
    """Opens that backend's folders, and hides the others' log-ins. A gate has no `kind`.

    `conversations` is where the CLI's record of this call is to be kept.
    """
    # A program of the user's may start any of the CLIs, and so may an adapter for ACP.
    any_cli = kind in (BackendKind.COMMAND, BackendKind.ACP)
    if kind in (BackendKind.ACP, BackendKind.API):  # They start our own code, maybe from the hidden checkout.
        confinement.view.readable(Path(sys.prefix), Path(__file__).parent.parent)
    for each, home in _HOMES.items():
        _hide(confinement, each, home, os.environ)
        real = home.real(confinement.env)
        if real and (kind is each or (any_cli and real.is_dir())):
            _stand_in(confinement, each, home, real, folder / each)
        if real and kind is each and conversations and home.conversations:
            (inside := folder / each / "home" / home.conversations).mkdir(exist_ok=True)
            conversations.mkdir(parents=True, exist_ok=True)
            confinement.view.replace(inside, conversations)
    state = [path for each in _OPENCODE_STATE if (path := place(each, confinement.env))]
    settings = [path for each in _OPENCODE_SETTINGS if (path := place(each, confinement.env))]
    if kind is BackendKind.OPENCODE:
        for path in state + settings[:1]:
            make_folder(path)
    if kind is BackendKind.OPENCODE or any_cli:
        confinement.view.writable(*state)
        for path in settings:  # it stops if it can't make this file
            confinement.view.pretend_exists(path / ".gitignore")
    else:
        confinement.view.hide(*state[:1], *settings[:1])


def _state_file(env: Mapping[str, str]) -> Path | None:
    return place(f"${'CLAUDE_CONFIG_DIR' if env.get('CLAUDE_CONFIG_DIR') else 'HOME'}/{_CLAUDE_STATE}", env)


def _hide(confinement: Confinement, kind: BackendKind, home: _Home, env: Mapping[str, str]) -> None:
    if real := home.real(env):
        records = ("projects", "backups", "file-history", "shell-snapshots", "sessions", "shell_snapshots")
        confinement.view.hide(
            *(real / name for name in (home.log_in, home.settings, *home.secrets, *records))
        )
    if kind is BackendKind.CLAUDE and (state := _state_file(env)):
        confinement.view.hide(state)


def _stand_in(confinement: Confinement, kind: BackendKind, home: _Home, real: Path, folder: Path) -> None:
    own = folder / "home" / home.inside  # one level down, since claude takes a lock beside it
    own.mkdir(parents=True)
    confinement.view.readable(real)
    for path in real.iterdir() if real.is_dir() else []:
        if not any(fnmatch(path.name, pattern) for pattern in home.state):
            (own / path.name).symlink_to(path)
        elif path.is_dir() and not path.name.endswith("lock"):
            (own / path.name).mkdir()
            confinement.view.replace(path, own / path.name)
    # A copy, since it can name MCP servers.
    if kind is BackendKind.CLAUDE and (state := _state_file(confinement.env)) and state.is_file():
        confinement.view.replace(state, Path(shutil.copy(state, own)))
    confinement.view.readable(
        real / home.settings, *(real / name for name in home.secrets if name not in home.state)
    )
    confinement.view.writable(folder, real / home.log_in)
    confinement.env[home.variable] = str(folder / "home")


def keep_log_ins(env: Mapping[str, str], folder: Path) -> None:
    """A CLI may put a refreshed log-in in place of our link to it, and the old token is then spent."""
    for new, old in _log_ins(env, folder):
        with contextlib.suppress(OSError, ValueError):
            is_file = new.is_file() and new.resolve() == new and new.stat().st_size < _LARGEST_LOG_IN
            if is_file and new.stat().st_mtime >= old.stat().st_mtime:
                json.loads(content := new.read_bytes())
                old.write_bytes(content)


def _log_ins(env: Mapping[str, str], folder: Path) -> Iterator[tuple[Path, Path]]:
    for kind, home in _HOMES.items():
        if real := home.real(env):
            yield folder / kind / "home" / home.inside / home.log_in, real / home.log_in
