"""Every git process starts here."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from crewline.model.errors import BadInput, Fault, Moved
from crewline.model.secrets import mask
from crewline.model.text import last_lines

# Git sets these for a hook or an alias. If crewline is started from one, they would point every git command
# at the user's repository.
_REPOSITORY_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_CONFIG",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
_QUIET = {
    "GIT_OPTIONAL_LOCKS": "0",  # otherwise `git status` rewrites the user's index
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "1",  # otherwise a reply could stay in git's buffer while we wait for it
    "LC_ALL": "C",
}
# These turn off the extra work that the user's settings may add to a fetch or a push.
ONLY_FETCH = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc", "--no-prune")
ONLY_PUSH = ("--porcelain", "--no-follow-tags", "--no-recurse-submodules", "--no-signed")


class GitError(Fault):
    pass


def complaint(output: bytes) -> str:
    """The end of git's error output, with secrets masked, for a message."""
    return mask(last_lines(output.decode(errors="replace"), 8))


def branch_names(listing: bytes) -> list[str]:
    """The branches in the output of `git ls-remote --heads`."""
    return [line.partition("\trefs/heads/")[2] for line in os.fsdecode(listing).splitlines()]


def nul_separated(items: Iterable[str]) -> bytes:
    """The input for a git command that is given `-z`."""
    return os.fsencode("".join(f"{item}\0" for item in items))


def inherited_environment() -> dict[str, str]:
    """This process's variables, without those that would point git at one repository."""
    return {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}


def _find_git() -> str:
    found = shutil.which("git")
    return str(Path(found).absolute()) if found else "git"


@dataclass(frozen=True)
class Git:
    """Runs git in one folder, with fixed global options and variables."""

    cwd: Path
    options: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    program: str = field(default_factory=_find_git)
    """Kept by copies, so that each start need not search PATH."""

    def but(self, *options: str, cwd: Path | None = None, **env: str) -> "Git":
        """A copy with more options and variables, or another folder."""
        return Git(cwd or self.cwd, (*self.options, *options), {**self.env, **env}, self.program)

    def start(self, *args: str, stderr: IO[bytes] | int = subprocess.PIPE) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *self.options, *args],
                executable=self.program,
                cwd=self.cwd,
                env={**inherited_environment(), **_QUIET, **self.env},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                # In its own session, git survives Ctrl-C and a kill of our group, and so leaves no lock file
                # behind.
                start_new_session=True,
            )
        except FileNotFoundError as error:
            if error.filename == self.program:
                raise BadInput("git was not found on PATH. Install git 2.38 or later.") from None
            if not self.cwd.is_dir():
                raise Moved(self.cwd) from None
            raise

    def run(
        self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] | None = (0,)
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a command to its end. `ok` lists the exit codes that are no error; None allows any."""
        with self.start(*args) as process:
            output, errors = process.communicate(stdin)
        done = subprocess.CompletedProcess(args, process.returncode, output, errors)
        if ok is not None and done.returncode not in ok:
            raise GitError(f"git {args[0]} failed: {complaint(done.stderr)}")
        return done

    def text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] | None = (0,)) -> str:
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok).stdout).removesuffix("\n")

    def fields(self, *args: str, ok: tuple[int, ...] | None = (0,)) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.text(*args, ok=ok).split("\0")[:-1]
