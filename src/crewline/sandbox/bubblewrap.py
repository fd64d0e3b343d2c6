"""The sandbox on Linux."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from crewline.model.base import Command
from crewline.model.text import headline
from crewline.sandbox.view import Appearance, Mount, View

# Root keeps what installers need, and nothing with which to mount, or to open a file by its handle.
_ROOTS_RIGHTS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETFCAP", "SETGID", "SETUID", "NET_BIND_SERVICE")


class Bubblewrap:
    name = "bubblewrap"
    can_mount = True

    def obstacle(self) -> str | None:
        return _try_once()

    def command(self, command: Command, cwd: Path, view: View, scratch: Path) -> list[str]:
        empty_file = scratch / "empty"
        if any(mount.appearance is Appearance.EMPTY_FILE for mount in view.mounts.values()):
            empty_file.touch()
        words = [*_isolation()]
        for path in sorted(view.mounts, key=lambda path: path.count("/")):
            words += _mount_options(path, view.mounts[path], empty_file)
        # Last, since bwrap must first make the mount points inside these folders.
        for path in sorted(view.mounts):
            if view.mounts[path].appearance is Appearance.EMPTY_FOLDER:
                words += ["--remount-ro", path]
        # Through the shell, since bwrap exits with 1 and not 127 for a program that is missing.
        script = [command] if isinstance(command, str) else ['exec "$@"', "sh", *command]
        return [*words, "--chdir", str(cwd), "--", "/bin/sh", "-c", *script]

    def start_error(self, exit_code: int | None, output: Path) -> str | None:
        if exit_code != 1:
            return None
        with output.open("rb") as file:
            line = file.readline(1000).decode(errors="replace").strip()
        return line if line.startswith("bwrap: ") else None


def _mount_options(path: str, mount: Mount, empty_file: Path) -> list[str]:
    match mount.appearance:
        case Appearance.READ_ONLY:
            return ["--ro-bind-try", path, path]
        case Appearance.WRITABLE:
            return ["--bind", mount.source, path]
        case Appearance.THROWAWAY_FOLDER | Appearance.EMPTY_FOLDER:
            return ["--tmpfs", path]
        case Appearance.EMPTY_FILE:
            return ["--ro-bind", str(empty_file), path]
        case Appearance.LINK:
            return ["--symlink", mount.source, path]


@cache
def _isolation() -> list[str]:
    """The start of every command line: private processes, and a read-only file system."""
    words = [shutil.which("bwrap") or "bwrap", "--unshare-pid", "--unshare-ipc", "--die-with-parent"]
    if os.getuid() == 0:
        words += ["--cap-drop", "ALL"]
        for right in _ROOTS_RIGHTS:
            words += ["--cap-add", f"CAP_{right}"]
    return [*words, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


@cache
def _try_once() -> str | None:
    """Why bwrap can't run an empty command, or None if it can."""
    if not shutil.which("bwrap"):
        return "bwrap is not on PATH; install bubblewrap"
    try:
        tried = subprocess.run(
            [*_isolation(), "/bin/sh", "-c", ":"], input=b"", capture_output=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bwrap can't be run: {error}"
    cause = headline(tried.stderr.decode(errors="replace"), 200).rstrip(".")
    return f"bwrap can't create its namespaces: {cause}" if tried.returncode else None
