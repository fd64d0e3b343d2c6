"""Gives a sandboxed agent its CLI's folder, and hides the log-ins of all other CLIs.

Each CLI except OpenCode gets a stand-in for its folder. The stand-in links to the user's log-in and to their
settings, which stay read-only. All other state starts empty and is thrown away, because the user's later
sessions would trust it: they run shell snapshots, and obey a project's memory. Only an author's conversations
are kept, until the run ends.

A sandbox that can't mount (macOS) has no stand-ins. There a CLI gets its real folder, with the settings
read-only.
"""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from crewline.backends.cli_folders import (
    CLAUDE_LOG_IN_VARIABLE,
    CLI_FOLDERS,
    CliFolder,
    claude_state_file,
    clis_of,
    log_in_file,
)
from crewline.backends.codex import needs_read_only_workspace
from crewline.model.jobs import AgentJob
from crewline.model.settings import BackendKind
from crewline.sandbox.confinement import Confinement
from crewline.sandbox.places import make_folder, place
from crewline.sandbox.view import Appearance, Mount

_OPENCODE_STATE = ("$XDG_DATA_HOME/opencode", "$XDG_STATE_HOME/opencode", "$XDG_CACHE_HOME/opencode")
_OPENCODE_SETTINGS = ("$XDG_CONFIG_HOME/opencode", "$OPENCODE_CONFIG_DIR", "$HOME/.opencode")
_CURSOR_LOG_IN = "$XDG_CONFIG_HOME/cursor/auth.json"
_SESSION_RECORDS = ("projects", "backups", "file-history", "shell-snapshots", "sessions", "shell_snapshots")
_EXTENSIONS = ("agents", "commands", "hooks", "plugins", "rules", "skills", "extensions")


def furnish(
    confinement: Confinement, job: AgentJob | None, folder: Path, conversations: Path | None = None
) -> None:
    """Open the folders that the job's backend needs, and hide all other log-ins. A gate has no `job`.

    The stand-ins are made in `folder`. `conversations` is where to keep the CLI's record of this call.
    """
    view, env = confinement.view, confinement.env
    kind = job.backend.kind if job else None
    clis = clis_of(job.backend) if job else ()
    if job and needs_read_only_workspace(job):
        view.readable(confinement.workspace.path)
    if kind in (BackendKind.ACP, BackendKind.API):
        # These start crewline's own code, which may be installed in the hidden checkout.
        view.readable(Path(sys.prefix), Path(__file__).parent.parent)
    for name, layout in CLI_FOLDERS.items():
        _hide_secrets(confinement, name, layout, os.environ)
        real = layout.users_folder(env)
        # The backend's own CLI gets a folder even if the user has none yet.
        is_own = clis == (name,) or (name, kind) == ("gemini", BackendKind.ACP)
        if not (real and name in clis and (is_own or real.is_dir())):
            continue
        if name == "cursor" and (log_in := place(_CURSOR_LOG_IN, env)):
            view.writable(log_in)
        if name == "codex" and os.access(real / layout.log_in, os.F_OK):
            # Not a URL, so codex can't spend a refresh token that it might fail to save. See renewal.py.
            env["CODEX_REFRESH_TOKEN_URL_OVERRIDE"] = "renewed outside the sandbox"
        if not confinement.can_mount:
            _open_real_folder(confinement, name, layout, real)
            continue
        _make_stand_in(confinement, name, layout, real, folder / name)
        if is_own and conversations and layout.conversations:
            mount_point = folder / name / "home" / layout.conversations
            mount_point.mkdir(exist_ok=True)
            conversations.mkdir(parents=True, exist_ok=True)
            view.replace(mount_point, conversations)
    _furnish_opencode(confinement, is_open="opencode" in clis, is_own=kind is BackendKind.OPENCODE)


def _furnish_opencode(confinement: Confinement, *, is_open: bool, is_own: bool) -> None:
    """OpenCode keeps its log-in among its state, so all calls and the user share its real folders."""
    state = [path for each in _OPENCODE_STATE if (path := place(each, confinement.env))]
    settings = [path for each in _OPENCODE_SETTINGS if (path := place(each, confinement.env))]
    if not is_open:
        confinement.view.hide(*state[:1], *settings[:1])
        return
    if is_own:
        for path in state + settings[:1]:
            make_folder(path)
    confinement.view.writable(*state)
    for path in settings:  # OpenCode exits if .gitignore is missing there and it can't create one
        if confinement.can_mount:
            confinement.view.pretend_exists(path / ".gitignore")
        elif is_own and os.access(path, os.W_OK) and not os.path.lexists(path / ".gitignore"):
            (path / ".gitignore").write_text("node_modules\npackage*.json\nbun.lock\n.gitignore\n")


def _hide_secrets(confinement: Confinement, name: str, layout: CliFolder, env: Mapping[str, str]) -> None:
    if real := layout.users_folder(env):
        private = (layout.settings, *layout.secrets, *_SESSION_RECORDS)
        confinement.view.hide(*layout.log_ins(real), *(real / each for each in private))
    if name == "claude":
        confinement.view.hide(*filter(None, (claude_state_file(env), log_in_file(name, env))))
    if name == "cursor" and (log_in := place(_CURSOR_LOG_IN, env)):
        confinement.view.hide(log_in)


def _make_stand_in(confinement: Confinement, name: str, layout: CliFolder, real: Path, folder: Path) -> None:
    view, env = confinement.view, confinement.env
    stand_in = folder / "home" / layout.subfolder  # one level down, since claude takes a lock beside it
    stand_in.mkdir(parents=True)
    view.readable(real)
    for path in real.iterdir() if real.is_dir() else []:
        if not layout.is_state(path.name):
            (stand_in / path.name).symlink_to(path)
        elif path.is_dir() and not path.name.endswith("lock"):
            (stand_in / path.name).mkdir()
            view.replace(path, stand_in / path.name)
    if name == "claude":
        # A copy, because this file can name MCP servers that the user's sessions would start.
        if (state := claude_state_file(env)) and state.is_file():
            view.replace(state, Path(shutil.copy(state, stand_in)))
        # claude can't take its lock in a read-only folder, so it never spends the refresh token. See
        # renewal.py.
        if log_in := log_in_file(name, env):
            view.readable(log_in)
            env[CLAUDE_LOG_IN_VARIABLE] = str(log_in.parent)
    view.readable(
        real / layout.settings, *(real / each for each in layout.secrets if each not in layout.state)
    )
    view.writable(folder, *layout.log_ins(real))
    env[layout.variable] = str(folder / "home")
    if name == "cursor":
        env["CURSOR_DATA_DIR"] = str(stand_in)


def _open_real_folder(confinement: Confinement, name: str, layout: CliFolder, real: Path) -> None:
    """Make the real folder writable, except for its settings.

    No variable is changed: on macOS, claude would then look for a different entry in the Keychain.
    """
    view = confinement.view
    make_folder(real)
    if sys.platform == "linux":  # sandbox-runtime would put a file in place of each missing folder.
        for each in _EXTENSIONS:
            make_folder(real / each)
    view.writable(real)
    for path in real.iterdir() if real.is_dir() else []:
        if layout.is_state(path.name) or path.name == layout.log_in:
            view.mounts.pop(os.path.realpath(path), None)  # unhide it; it is then as writable as its folder
        else:
            view.readable(path)
    # Not through `readable`, which skips missing paths.
    for each in (layout.settings, *layout.trusted_files, *_EXTENSIONS):
        view.mounts[str(real.resolve() / each)] = Mount(Appearance.READ_ONLY)
    if name == "claude":
        view.readable(*filter(None, [claude_state_file(confinement.env)]))  # it can name MCP servers
        if (log_in := log_in_file(name, confinement.env)) and log_in.parent != real:
            view.readable(log_in)
    if sys.platform == "darwin" and (keychains := place("$HOME/Library/Keychains", confinement.env)):
        if name == "claude":
            lock = f"{real.resolve()}.lock"  # exists only during a renewal
            view.mounts[lock] = Mount(Appearance.WRITABLE, lock)
            view.writable(keychains)
        elif name in ("copilot", "cursor"):
            view.readable(keychains)
