"""What one command may see and write. docs/security.md has the same in words."""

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
from crewline.sandbox import places, toolchains
from crewline.sandbox.protocol import Request, Sandbox
from crewline.sandbox.view import View
from crewline.workspace.files import remove
from crewline.workspace.pool import Use
from crewline.workspace.workspace import Workspace

_TMP = Path("/tmp")
_MOST_KEPT_IN_TMP = 64  # each mount costs time
# Sockets and tickets of the user's sessions.
_SESSIONS_IN_TMP = re.compile(r"(ssh|tmux|dbus|vscode)-|krb5cc|\.(X11|ICE)-unix|com\.apple\.launchd")
# Also folders that the CLIs need to make for themselves.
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
        self._workspace, self._recipe, self._command, self._folder = workspace, recipe, command, folder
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
        self.view.hide(*map(Path, self._recipe.unreadable))  # last, so that nothing overrules it
        return sandbox.command(
            Request(self._command, self._workspace.path, self.env, self.view, self._folder)
        )

    def _open_temporary_folders(self) -> None:
        command, view = typed(self._command), self.view
        named = re.findall(r"/tmp/([^/\s:'\"]+)", " ".join([command, *self.env.values()]))
        view.throwaway(_TMP, keep=[*_others_in_tmp(), *named])
        # On disk, and under a name that is short enough for a socket's path.
        tmp = _TMP / f"crewline-{digest(str(self._folder), length=8)}"
        view.replace(tmp, self._folder / "tmp")
        self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(tmp))

    def _open_a_real_temporary_folder(self) -> None:
        """The sandbox removes it when the command ends."""
        remove(places.short_path(self._folder))
        tmp = places.short_folder(self._folder)
        private = (path for path in _TMP.iterdir() if _SESSIONS_IN_TMP.match(path.name))
        self.view.hide(tmp.parent, *private)
        self.view.writable(tmp)
        self.env |= dict.fromkeys(("TMPDIR", "TMP", "TEMP", "CLAUDE_CODE_TMPDIR"), str(tmp))

    def _open_caches(self) -> None:
        view, tmp = self.view, Path(self.env["TMPDIR"])
        work = {self._workspace.path, self._workspace.path / self._workspace.outset.package}
        folders, variables = places.caches(self.env, typed(self._command), work, tmp)
        self.env |= variables
        # Tools that we don't know of keep caches there too.
        cache_home = places.place("$XDG_CACHE_HOME", self.env)
        entries = list(cache_home.iterdir()) if cache_home and cache_home.is_dir() else []
        if self.can_mount and cache_home and cache_home.is_dir():
            view.throwaway(cache_home, keep=[each.name for each in entries])
        else:
            self.env["XDG_CACHE_HOME"] = str(tmp / "cache")
            for entry in entries:
                (tmp / "cache").mkdir(exist_ok=True)
                (tmp / "cache" / entry.name).symlink_to(entry)
        # A variable may name a folder that holds far more than a cache.
        guarded = (_TMP, Path.home().resolve(), self._workspace.repo.root, self._workspace.repo.state)
        folders = [
            path for path in folders if not any(each.is_relative_to(path.resolve()) for each in guarded)
        ]
        view.writable(*folders)
        self._open_toolchains(folders)

    def _open_toolchains(self, caches: list[Path]) -> None:
        # Apart, so that no gate starts a program that an agent has left.
        is_gates = self._workspace.home.name.startswith((Use.GATE, Use.HIDDEN, Use.FRESH))
        own = self._workspace.repo.state / "toolchains" / ("gates" if is_gates else "agents")
        places.make_folder(own / "tools")
        self.view.writable(own / "tools")
        if self.can_mount:
            toolchains.cover(self.view, own, caches, self.env)
        self.env |= toolchains.lead_elsewhere(own / "tools", self.env)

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
        self.view.hide(*places.credentials(os.environ))

    def _hide_the_checkout(self) -> None:
        repo, view = self._workspace.repo, self.view
        view.hide(*_checkouts(repo), repo.git_dir, repo.common_dir, repo.state.parent)
        view.readable(*_object_stores(repo.common_dir / "objects"))
        view.readable(*(repo.root / path for path in self._recipe.readable))
        for shown in (repo.root / path for path in self._recipe.readable):
            for folder in (each for each in (shown / ".ai", shown, *shown.parents) if each.name == ".ai"):
                view.hide(*folder.glob("crewline.y*ml"))


@cache
def _others_in_tmp() -> list[str]:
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
