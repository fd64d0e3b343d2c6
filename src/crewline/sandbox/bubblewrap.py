"""The sandbox on Linux. A command that is stopped is killed at once, with no time to clean up."""

import os
import shutil
from functools import cache
from pathlib import Path

from crewline.sandbox import probe, remedies
from crewline.sandbox.protocol import SandboxedCommand, own_error
from crewline.sandbox.view import Appearance, Mount

# Root keeps what installers need. It can't mount or open a file by handle, but it can read any file that is
# not hidden.
_ROOT_CAPABILITIES = (
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "KILL",
    "SETFCAP",
    "SETGID",
    "SETUID",
    "NET_BIND_SERVICE",
)


class Bubblewrap:
    name = "bubblewrap"
    can_mount = True

    def __init__(self, *options: str) -> None:
        self._options = options

    def obstacle(self) -> str | None:
        return _probe_once()

    def command(self, request: SandboxedCommand) -> list[str]:
        view, empty_file = request.view, request.scratch / "empty"
        view.shield_hidden_files()
        if any(mount.appearance is Appearance.EMPTY_FILE for mount in view.mounts.values()):
            empty_file.touch()
        words = [*_isolation(), *self._options]
        for path in sorted(view.mounts, key=lambda path: path.count("/")):
            words += _mount_options(path, view.mounts[path], empty_file)
        # Last, since bwrap must first make the mount points inside these folders.
        for path in sorted(view.mounts):
            if view.mounts[path].appearance is Appearance.EMPTY_FOLDER:
                words += ["--remount-ro", path]
        return [*words, "--chdir", str(request.cwd), "--", *request.argv]

    def start_error(self, exit_code: int | None, output: Path) -> str | None:
        return own_error(output, "bwrap") if exit_code == 1 else None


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
        for capability in _ROOT_CAPABILITIES:
            words += ["--cap-add", f"CAP_{capability}"]
    return [*words, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


@cache
def _probe_once() -> str | None:
    if not (program := shutil.which("bwrap")):
        return "bwrap is not on PATH. Install your system's bubblewrap package"
    cause = probe.failure(Bubblewrap())
    return cause and f"bubblewrap is installed but does not work: {cause}. {remedies.for_bubblewrap(program)}"
