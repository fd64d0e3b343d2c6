"""Decides what one sandboxed command may see and write.

This stops accidents and shortcuts, not a determined attacker: whatever is not hidden here stays readable.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from crewline.git.repository import Repository
from crewline.model.base import Command, digest
from crewline.model.jobs import Recipe
from crewline.model.text import typed
from crewline.sandbox import caches, credentials, places, toolchains
from crewline.sandbox.protocol import Sandbox, SandboxedCommand
from crewline.sandbox.view import View
from crewline.workspace.files import remove
from crewline.workspace.pool import Use
from crewline.workspace.workspace import Workspace

_TMP = Path("/tmp")
_MOST_KEPT_IN_TMP = 64  # each mount costs time
# Sockets and tickets of the user's sessions.
_SESSIONS_IN_TMP = re.compile(r"(ssh|tmux|dbus|vscode)-|krb5cc|\.(X11|ICE)-unix|com\.apple\.launchd")
# Those, and the folders that the agent CLIs must be able to create for themselves.
_PRIVATE_IN_TMP = re.compile(rf"{_SESSIONS_IN_TMP.pattern}|(claude|codex|crewline)-|opencode$")
_SESSION_VARIABLES = (
    *("SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "GIT_ASKPASS", "DBUS_SESSION_BUS_ADDRESS", "TMUX"),
    *("VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE", "CLAUDE_CODE_TMPDIR", "WSL_INTEROP"),
)


class Confinement:
    """The view of the file system, and the variables, that one command gets.

    `folder` holds the command's own files. The command can write only `out` and `tmp` there.
    """

    def __init__(
        self,
        workspace: Workspace,
        recipe: Recipe,
        folder: Path,
        command: Command,
        env: Mapping[str, str],
        *,
        can_mount: bool = True,
    ) -> None:
        self.can_mount = can_mount
        """False where the sandbox only allows and denies paths. Nothing can then be shown at another
        path, so `View.replace`, `View.throwaway` and `View.pretend_exists` must not be used."""
        self.workspace, self._recipe, self._command, self._folder = workspace, recipe, command, folder
        self.env = {name: value for name, value in env.items() if name not in _SESSION_VARIABLES}
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        self.view = View()
        if can_mount:
            self._open_temporary_folders()
        else:
            self._open_a_real_temporary_folder()
        self._hide_the_checkout()
        self._open_caches()
        self._hide_credentials()
        self.view.writable(workspace.path, workspace.global_config.parent, folder / "out")

    def command_in(self, sandbox: Sandbox) -> list[str]:
        self.view.hide(*map(Path, self._recipe.unreadable))  # last, so that nothing overrides it
        return sandbox.command(
            SandboxedCommand(self._command, self.workspace.path, self.env, self.view, self._folder)
        )

    def _open_temporary_folders(self) -> None:
        """Make /tmp throwaway. Its newest entries, and any that the command names, stay visible read-only."""
        command, view = typed(self._command), self.view
        named = re.findall(r"/tmp/([^/\s:'\"]+)", " ".join([command, *self.env.values()]))
        view.throwaway(_TMP, keep=[*_newest_in_tmp(), *named])
        # On disk, and under a name that is short enough for a socket's path.
        tmp = _TMP / f"crewline-{digest(str(self._folder), length=8)}"
        view.replace(tmp, self._folder / "tmp")
        self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(tmp))

    def _open_a_real_temporary_folder(self) -> None:
        """Without mounts, /tmp stays read-only and only $TMPDIR is writable. The launcher removes it."""
        remove(places.short_path(self._folder))
        tmp = places.short_folder(self._folder)
        private = (path for path in _TMP.iterdir() if _SESSIONS_IN_TMP.match(path.name))
        self.view.hide(tmp.parent, *private)
        self.view.writable(tmp)
        self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR"), str(tmp))

    def _open_caches(self) -> None:
        view, tmp = self.view, Path(self.env["TMPDIR"])
        project_folders = {self.workspace.path, self.workspace.path / self.workspace.origin.package}
        folders, variables = caches.writable_caches(self.env, typed(self._command), project_folders, tmp)
        self.env |= variables
        # Unknown tools write to ~/.cache too. Let them read it, and throw away what they write.
        cache_home = places.place("$XDG_CACHE_HOME", self.env)
        entries = list(cache_home.iterdir()) if cache_home and cache_home.is_dir() else []
        if self.can_mount and cache_home and cache_home.is_dir():
            view.throwaway(cache_home, keep=[each.name for each in entries])
        else:
            self.env["XDG_CACHE_HOME"] = str(tmp / "cache")
            for entry in entries:
                (tmp / "cache").mkdir(exist_ok=True)
                (tmp / "cache" / entry.name).symlink_to(entry)
        # A cache variable may name a folder such as $HOME, which must not become writable.
        protected = (_TMP, Path.home().resolve(), self.workspace.repo.root, self.workspace.repo.state)
        folders = [
            path for path in folders if not any(each.is_relative_to(path.resolve()) for each in protected)
        ]
        view.writable(*folders)
        self._open_toolchains(folders)

    def _open_toolchains(self, cache_folders: list[Path]) -> None:
        # Gates and agents get separate folders, so that no gate runs a program that an agent left.
        is_for_gates = self.workspace.home.name.startswith((Use.GATE, Use.HIDDEN, Use.FRESH))
        folder = self.workspace.repo.state / "toolchains" / ("gates" if is_for_gates else "agents")
        places.make_folder(folder / "tools")
        self.view.writable(folder / "tools")
        if self.can_mount:
            toolchains.mount_over_caches(self.view, folder, cache_folders, self.env)
        self.env |= toolchains.redirecting_variables(folder / "tools", self.env)

    def _hide_credentials(self) -> None:
        for runtime in {os.environ.get("XDG_RUNTIME_DIR"), f"/run/user/{os.getuid()}"} - {None, "", "/tmp"}:
            # Version managers such as fnm keep links there.
            top = Path(str(runtime))
            tools = re.findall(rf"(?:^|:){re.escape(str(top))}/+([^/:]+)", self.env.get("PATH", ""))
            if self.can_mount:
                self.view.throwaway(top, keep=tools)
            else:
                self.view.hide(top)
                self.view.readable(*(top / name for name in tools))
        self.view.hide(*credentials.paths_to_hide(os.environ))

    def _hide_the_checkout(self) -> None:
        repo, view = self.workspace.repo, self.view
        view.hide(*_checkouts(repo), repo.git_dir, repo.common_dir, repo.state.parent)
        view.readable(*_object_stores(repo.common_dir / "objects"))
        view.readable(*(repo.root / path for path in self._recipe.readable))
        # The settings may contain a backend's secrets, so they stay hidden even in a visible folder.
        for shown in (repo.root / path for path in self._recipe.readable):
            for folder in (each for each in (shown / ".ai", shown, *shown.parents) if each.name == ".ai"):
                view.hide(*folder.glob("crewline.y*ml"))


@cache
def _newest_in_tmp() -> list[str]:
    """The names of the newest entries of /tmp, where an agent's script may have its data.

    They are listed only once, since an entry that vanishes while a sandbox starts makes it fail.
    """
    ages = {}
    for path in _TMP.iterdir():
        if not _PRIVATE_IN_TMP.match(path.name):
            with contextlib.suppress(OSError):
                ages[path.name] = -path.lstat().st_mtime
    return sorted(ages, key=ages.__getitem__)[:_MOST_KEPT_IN_TMP]


def _checkouts(repo: Repository) -> Iterator[Path]:
    """The main checkout and every linked worktree."""
    yield repo.root
    if repo.common_dir.name == ".git":
        yield repo.common_dir.parent
    for link in repo.common_dir.glob("worktrees/*/gitdir"):
        if (git_file := link.parent / os.fsdecode(link.read_bytes()).rstrip("\n")).is_file():
            yield git_file.parent


def _object_stores(objects: Path, depth: int = 5) -> Iterator[Path]:
    """An object folder and its alternates, to the depth that git follows."""
    yield objects
    if depth and (alternates := objects / "info" / "alternates").is_file():
        for line in os.fsdecode(alternates.read_bytes()).splitlines():
            if line and not line.startswith("#"):
                yield from _object_stores(objects / line, depth - 1)
