"""The parts of the user's checkout that their commands rely on, which a sandbox shows read-only."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from crewline.model.base import Command
from crewline.workspace.leftovers import is_tool_folder

_TOOL_VARIABLE = re.compile(
    r"(?<!PYTHON)PATH$|_(HOME|PREFIX|BUNDLE|CERTS|CERT_FILE|CONFIG_FILE)$|^VIRTUAL_ENV$"
)
_SCRIPT = re.compile(r"\.(py|sh|[cm]?[jt]s|rb|php)$")


def needed_paths(root: Path, commands: Iterable[Command], env: Mapping[str, str]) -> list[str]:
    """The paths in the checkout `root` that the commands or their variables name.

    They are relative to `root`, so "." means that a command names the checkout itself.
    """
    root = root.resolve()
    words = [word for command in commands for word in _words(command)]
    programs = [found for word in words if re.fullmatch(r"[\w.+-]+", word) and (found := shutil.which(word))]
    named = {_with_context(root, path) for word in words + programs for path in _inside(root, word)}
    values = (value for name, value in env.items() if _TOOL_VARIABLE.search(name))
    implied = {_with_context(root, path) for value in values for path in _inside(root, value) if path.parts}
    return sorted(path.as_posix() for path in named | implied if path.parts[:1] != (".git",))


def _words(command: Command) -> list[str]:
    if not isinstance(command, str):
        return [part for word in command for part in (_words(word) if " " in word else []) + [word]]
    try:
        lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        return [command, *lexer]
    except ValueError:
        return command.split()


def _inside(root: Path, word: str) -> Iterator[PurePosixPath]:
    """The paths under `root` that a word names. For a link, both the link and its target."""
    for part in re.split(r"[=:]", word):
        if re.search(r"\$\{?(OLD)?PWD\b", part):  # in a job, $PWD is the workspace
            continue
        path = Path(os.path.expandvars(re.sub(r"^~(?=/)", "$HOME", part)).replace("\0", ""))
        if path.is_absolute() and os.access(path, os.F_OK):
            for real in (path.parent.resolve() / path.name, path.resolve()):
                if real.is_relative_to(root) and real.name != "..":
                    yield PurePosixPath(real.relative_to(root))


def _with_context(root: Path, path: PurePosixPath) -> PurePosixPath:
    """What must be visible for `path` to work: a program's whole environment, or a script's folder."""
    for folder in [*path.parents][-2::-1]:
        if is_tool_folder(root, folder) or (root / folder / "conda-meta").is_dir():
            return folder
    is_program = (root / path).is_file() and (_SCRIPT.search(path.name) or os.access(root / path, os.X_OK))
    return path.parent if is_program and path.parent.parts else path
