"""What a system's sandbox must provide."""

from pathlib import Path
from typing import Protocol

from crewline.model.base import Command
from crewline.sandbox.view import View


class Sandbox(Protocol):
    name: str
    """As people know it."""
    can_mount: bool
    """Whether it can show one path at another. If not, it only allows and denies paths."""

    def obstacle(self) -> str | None:
        """Why this sandbox can't be used on this machine, or None if it can. Asked for every command."""

    def command(self, command: Command, cwd: Path, view: View, scratch: Path) -> list[str]:
        """The command line that runs `command` with only `view` of the file system.

        The sandbox may put files of its own in the folder `scratch`.
        """

    def start_error(self, exit_code: int | None, output: Path) -> str | None:
        """The sandbox's own error in the log `output`, if the command never started."""
