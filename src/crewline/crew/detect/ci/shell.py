"""Splits a shell script into commands.

A command is "plain" if its words say all that it does: it has no pipe, redirection, substitution or unknown
variable. Any other command is marked as not plain, and its meaning is never guessed.
"""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_TOKEN = re.compile(rf"""&&|;|(?:{_QUOTED}|&(?!&)|[^\s;&])+""")
_BLOCK = re.compile(r"(?m)(?:^|;|&&)\s*(?:if|for|while|until|case|function)\s|<<|\(\)\s*\{")
"""The start of a block, a function or a here-document."""
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_OWN_VARIABLES = r"\$(?:PWD|CREWLINE_\w+)\b"
_PRINTING_PROGRAMS = ("echo", "printf", "set", "ls", "pwd", "cat", "which", "env", "printenv", "true")
_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm) run|coverage run|(?:pnpm|yarn|npm|corepack) exec|npx|bunx|uvx|corepack"
    r"|python[\d.]*(?= (?:-\S+ (?:\w+ )?)*-\w?m )|cross-env|time|env|nyc|c8)(?= )"
)
"""A program that only starts the rest of the command."""
_LAUNCHER_OPTIONS_WITH_VALUE = re.compile(
    r"--(group|only-group|extra|with|python|package|source|rcfile|reporter|include|exclude|omit)|-[WXrx]"
)
"""A launcher's options that take a value."""


@dataclass(frozen=True)
class ShellCommand:
    """One command of a shell script, with the folder and variables that it runs with."""

    typed: tuple[str, ...]
    """Its words as they were typed, with their quotes."""
    dir: str = "."
    env: Mapping[str, str] = field(default_factory=dict)
    line: int = 0
    """Its line in the script, from 0."""
    is_plain: bool = True

    def __str__(self) -> str:
        return " ".join(self.typed)

    @property
    def words(self) -> list[str]:
        return [unquoted(word) for word in self.typed]

    def bare(self) -> "ShellCommand":
        """The command without a launcher such as `uv run`, since a workspace has its tools on PATH."""
        typed = list(self.typed)
        typed[0] = re.sub(r"^(\./)?(\.?venv/(pre-commit/)?bin|node_modules/\.bin)/", "", typed[0])
        if not (launcher := _LAUNCHER.match(" ".join(typed))):
            return replace(self, typed=tuple(typed))
        rest, env = typed[len(launcher[0].split()) :], dict(self.env)
        while rest and (rest[0].startswith("-") or _ASSIGNMENT.match(rest[0])):
            env |= _assigned(rest[:1])
            rest = rest[2 if _LAUNCHER_OPTIONS_WITH_VALUE.fullmatch(rest[0]) else 1 :]
        # `nyc report` is a command of the launcher itself.
        if not rest or rest[0] in ("report", "check-coverage"):
            return self
        return replace(self, typed=tuple(rest), env=env).bare()


def is_inside(root: Path, path: str) -> bool:
    """Whether the path is a usable name that stays under `root`, with links followed."""
    try:
        return len(os.fsencode(path)) < 250 and (root / path).resolve().is_relative_to(root.resolve())
    except (OSError, RuntimeError, ValueError):  # a loop of links, or a name that no file can have
        return False


def unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def _assigned(words: list[str]) -> dict[str, str]:
    pairs = (word.partition("=") for word in words if _ASSIGNMENT.match(word))
    return {name: unquoted(value) for name, _, value in pairs}


def commands_in(script: str, folder: str, variables: Mapping[str, str]) -> Iterator[ShellCommand]:
    """The commands of a script that starts in `folder`, less those that only print.

    A `cd` or an `export` is yielded with no words, since a later script may share this one's shell.
    """
    env = dict(variables)
    script = re.sub(r"(?m)^[ \t]*#.*", "", script)
    block = _BLOCK.search(script)
    # What follows a block may depend on it, so only the lines above are read.
    start = script.rfind("\n", 0, block.end() - 1) + 1 if block else len(script)
    for number, words in _split_lines(script[:start]):
        words = _TOKEN.findall(_expanded(" ".join(words), env))
        own: dict[str, str] = {}
        line = " ".join(words)
        # A substitution, an `||` or a pipe may hide further commands. `| tee` and `|| exit` do not.
        if re.search(r"\$\(|`|\|\||(?<!\|)\|(?! tee )", re.sub(r"'[^']*'| \|\| exit( \d+)?$", "", line)):
            yield ShellCommand(tuple(words), folder, env, number, is_plain=False)
            continue
        while words and _ASSIGNMENT.match(words[0]):
            own |= _assigned([words.pop(0)])
        if not words or words[0] == "export":
            env = env | own | _assigned(words)
            yield ShellCommand((), folder, env)
        elif words[0] in ("cd", "pushd", "popd"):
            is_back = words[1:] in ([], ["-"])
            folder = "." if is_back else posixpath.normpath(posixpath.join(folder, unquoted(words[1])))
            yield ShellCommand((), folder, env)
        elif not _only_prints(words):
            line = re.sub(r" 2>&1| \| tee \S+$", "", " ".join(words))
            yield ShellCommand(tuple(_TOKEN.findall(line)), folder, env | own, number, _is_plain(line))
    if block:
        yield ShellCommand(
            tuple(script[start:].split()), folder, env, script.count("\n", 0, start), is_plain=False
        )


def _expanded(line: str, env: Mapping[str, str]) -> str:
    """The line with each variable replaced whose value is known and needs no quoting."""

    def value(found: re.Match[str]) -> str:
        known = env.get(found[1] or found[2] or "")
        return known if known is not None and re.fullmatch(r"[\w ./,=:@+-]*", known) else found[0]

    return re.sub(r"'[^']*'|\$(\w+)|\$\{(\w+)\}", value, line)


def _only_prints(words: list[str]) -> bool:
    is_quiet = (
        words[0] in _PRINTING_PROGRAMS and not (words[0] == "env" and words[1:]) and ">" not in "".join(words)
    )
    is_quiet |= words[0] in ("source", ".") and words[-1].endswith("/activate")
    return is_quiet or words[1:] == ["--version"] or words in (["go", "version"], ["go", "env"])


def _is_plain(line: str) -> bool:
    expands = re.search(r"[$`]", re.sub(rf"'[^']*'|{_OWN_VARIABLES}", "", line))
    return not expands and not re.search(r"""[|<>&()'"]""", re.sub(_QUOTED, "", line))


def _split_lines(script: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and the words of each command. `&&`, `;` and a line's end separate commands."""
    number = 0
    for line in re.split(r"(?<!\\)\n", script):
        words: list[str] = []
        for token in [*_TOKEN.findall(line.replace("\\\n", " ")), ";"]:
            if token not in ("&&", ";") and not token.startswith("#"):
                words.append(token)
                continue
            if words:
                yield number, words
            if token.startswith("#"):
                break
            words = []
        number += 1 + line.count("\n")
