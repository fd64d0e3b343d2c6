"""What a detector reports about a project: its set-up, its gates and its packages."""

import shlex
from dataclasses import dataclass, field

from crewline.model.settings import Gate

JUNIT = '"$CREWLINE_JUNIT"'
COVERAGE = '"$CREWLINE_COVERAGE"'


@dataclass
class Findings:
    """What a detector found for one project. Every command is for a POSIX shell."""

    source: str
    """The file that `setup` was derived from."""
    setup: list[str] = field(default_factory=list)
    gates: list[tuple[Gate, str]] = field(default_factory=list)
    """Each gate, with the file that it was derived from."""
    remarks: list[str] = field(default_factory=list)
    """Notes for the user."""
    needs: list[str] = field(default_factory=list)
    """The folders of other projects that it depends on."""
    covered_folders: list[str] = field(default_factory=list)
    """Subfolders with a manifest that this project covers, so that they are not detected again."""
    members: "list[Member]" = field(default_factory=list)

    def add_member(self, folder: str, found: "Findings", paths: list[str], runs_there: bool = True) -> None:
        self.members.append(Member(folder, found, paths, runs_there))

    def add_gate(self, name: str, run: str, source: str, fix: str | None = None) -> None:
        self.gates.append((Gate(name=name, run=run, fix=fix), source))


@dataclass(frozen=True)
class Member:
    """A package of a workspace. Its folder and paths are from the workspace's top."""

    folder: str
    found: Findings
    paths: list[str]
    runs_there: bool
    """Its commands run in its own folder. Otherwise they run at the workspace's top."""


def in_folder(folder: str, command: str) -> str:
    """The command, run in a subshell in `folder`."""
    return command if folder == "." else f"(cd {shlex.quote(folder)} && {command})"


def within(folder: str, steps: list[str]) -> list[str]:
    """The same steps of a set-up, run in another folder."""
    return [in_folder(folder, " && ".join(steps))] if steps and folder != "." else steps
