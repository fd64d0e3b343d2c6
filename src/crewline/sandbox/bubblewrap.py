"""Whether bubblewrap works here, and its command line for a view of the file system."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from crewline.model.base import Command
from crewline.model.text import headline

# Root keeps what installers need, and nothing with which to mount, or to open a file by its handle.
_ROOTS_RIGHTS = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETFCAP", "SETGID", "SETUID", "NET_BIND_SERVICE")


@cache
def _isolation() -> list[str]:
    words = [shutil.which("bwrap") or "bwrap", "--unshare-pid", "--unshare-ipc", "--die-with-parent"]
    if os.getuid() == 0:
        words += [
            "--cap-drop",
            "ALL",
            *(word for each in _ROOTS_RIGHTS for word in ("--cap-add", f"CAP_{each}")),
        ]
    return [*words, "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


@cache
def obstacle() -> str | None:
    """Why there can be no sandbox here."""
    if sys.platform != "linux":
        return "it needs Linux"
    if not shutil.which("bwrap"):
        return "bwrap is not on PATH; install bubblewrap"
    try:
        tried = subprocess.run(
            [*_isolation(), "/bin/sh", "-c", ":"], input=b"", capture_output=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bwrap can't be run: {error}"
    said = headline(tried.stderr.decode(errors="replace"), 200).rstrip(".")
    return f"bwrap can't create its namespaces: {said}" if tried.returncode else None


@dataclass
class View:
    """Everything is read-only, but for what is said here. The deepest place wins, then the last word.

    A place that does not exist is passed over.
    """

    empty_file: Path
    _mounts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _sealed: set[str] = field(default_factory=set)

    def _mount(self, place: str, *how: str) -> None:
        self._mounts[place] = how
        self._sealed.discard(place)

    def readable(self, *paths: Path) -> None:
        for place in _existing(paths):
            self._mount(place, "--ro-bind-try", place)

    def writable(self, *paths: Path) -> None:
        for place in _existing(paths):
            self._mount(place, "--bind", place)

    def replace(self, path: Path, by: Path) -> None:
        """`path` must exist, or lie in a blank folder."""
        self._mount(os.path.realpath(path), "--bind", str(by))

    def blank(self, folder: Path, keep: Iterable[Path] = ()) -> None:
        """Writable, but what is written is thrown away. The entries to `keep` are there read-only."""
        for top in _existing([folder]):
            self._mount(top, "--tmpfs")
            for path in keep:
                place = f"{top}/{path.name}"
                if path.is_symlink():
                    self._mount(place, "--symlink", os.path.realpath(path))
                elif os.access(path, os.R_OK):
                    self._mount(place, "--ro-bind-try", place)

    def pretend(self, file: Path) -> None:
        """It seems to exist, empty, in a folder that is still read-only."""
        if not os.path.lexists(file):
            for folder in _existing([file.parent]):
                self.blank(file.parent, keep=file.parent.iterdir())
                self._sealed.add(folder)
                self._mount(f"{folder}/{file.name}", "--ro-bind", str(self.empty_file))

    def hide(self, *paths: Path) -> None:
        for place in _existing(paths):
            if stat.S_ISDIR(Path(place).stat().st_mode):
                self._mount(place, "--tmpfs")
                self._sealed.add(place)
            elif not place.startswith("/dev/"):  # as with NETRC=/dev/null
                self._mount(place, "--ro-bind", str(self.empty_file))

    def command(self, command: Command, cwd: Path) -> list[str]:
        mounts = sorted(self._mounts.items(), key=lambda mount: mount[0].count("/"))
        # Through the shell, since bwrap exits with 1 and not 127 for a program that is missing.
        script = [command] if isinstance(command, str) else ['exec "$@"', "sh", *command]
        return [
            *_isolation(),
            *(word for place, how in mounts for word in (*how, place)),
            *(word for place in sorted(self._sealed) for word in ("--remount-ro", place)),
            *("--chdir", str(cwd), "--", "/bin/sh", "-c", *script),
        ]


def _existing(paths: Iterable[Path]) -> list[str]:
    """With links resolved, since a mount on a link would land somewhere else."""
    return [place for path in paths if os.access(path, os.F_OK) and (place := _real(path))]


def _real(path: Path) -> str | None:
    """The kernel knows at once what `realpath` finds out part by part."""
    try:
        handle = os.open(path, os.O_PATH)
    except OSError:
        return None
    try:
        return os.readlink(f"/proc/self/fd/{handle}")  # noqa: PTH115
    finally:
        os.close(handle)


def start_error(exit_code: int | None, output: Path) -> str | None:
    """What bwrap said, if the command never started."""
    if exit_code != 1:
        return None
    with output.open("rb") as file:
        line = file.readline(1000).decode(errors="replace").strip()
    return line if line.startswith("bwrap: ") else None
