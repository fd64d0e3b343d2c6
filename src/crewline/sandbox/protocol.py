"""What a system's sandbox must provide."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from crewline.model.base import Command
from crewline.sandbox.view import View


@dataclass(frozen=True)
class SandboxedCommand:
    """A command to run with only `view` of the file system. It is started in `cwd`, with `env`."""

    command: Command
    cwd: Path
    env: Mapping[str, str]
    view: View
    scratch: Path
    """A folder where the sandbox may put files of its own."""

    @property
    def argv(self) -> list[str]:
        """Always through the shell, so that a program that is missing gives exit code 127."""
        script = [self.command] if isinstance(self.command, str) else ['exec "$@"', "sh", *self.command]
        return ["/bin/sh", "-c", *script]


class Sandbox(Protocol):
    name: str
    """The name to show in messages."""
    can_mount: bool
    """Whether it can show one path at another. If not, it only allows and denies paths."""

    def obstacle(self) -> str | None:
        """Why this sandbox can't be used here, with the remedy. Called for every command, so cache it."""

    def command(self, request: SandboxedCommand) -> list[str]:
        """The command line that runs the request inside this sandbox."""

    def start_error(self, exit_code: int | None, output: Path) -> str | None:
        """The sandbox's own error in the log `output`, if the command never started."""


def own_error(output: Path, *programs: str) -> str | None:
    """The first line of a log, if one of these programs wrote it."""
    with output.open("rb") as file:
        line = file.readline(1000).decode(errors="replace").strip()
    return line if line.partition(": ")[0] in programs else None
