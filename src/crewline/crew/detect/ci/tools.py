"""The programs that check a project, and the arguments that decide which tests they run."""

import posixpath
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from crewline.crew.detect.ci.shell import ShellCommand, is_inside

TEST, BUILD = "test", "build"
_TOOLS = {
    TEST: r"pytest|py\.test|unittest|python[\d.]* manage\.py test|jest|vitest|mocha|ava|tap|uvu|jasmine"
    r"|(node|tsx)(?= (.* )?--test( |$))|(bun|deno|go|cargo) test|cargo (nextest run|llvm-cov)"
    r"|gotestsum|richgo test|phpunit|pest|(mvnw?|gradlew?)(?= (.* )?(test|verify|check|build|package)( |$))",
    "format": r"(ruff format|black|isort|prettier|oxfmt|cargo fmt|deno fmt|pint|php-cs-fixer)"
    r"(?= (.* )?(--check|--check-only|-c|-l|--test|--dry-run)( |$))|dprint check",
    "lint": r"ruff(?! format)|flake8|pylint|codespell|eslint|oxlint|xo|standard|stylelint|biome|knip|publint"
    r"|cargo (clippy|doc)|go vet|staticcheck|golangci-lint|deno lint|phpcs|pre-commit(?= run)|shellcheck",
    "types": r"mypy|pyright|basedpyright|ty check|tsc(?= (.* )?--noEmit)|vue-tsc|tsd|phpstan|psalm",
    BUILD: r"tsc|cargo (build|check)|go build",
}
"""The commands of each kind of check. The kind is also the default name of a gate."""
_ALIASES = {
    "py.test": "pytest",
    "unittest": "pytest",
    "gotestsum": "go test",
    "richgo test": "go test",
    "cargo nextest run": "cargo test",
    "cargo llvm-cov": "cargo test",
    "mvnw": "mvn",
    "gradlew": "gradle",
}
"""Commands that run the same tests as another."""
_SCRIPT_NAMES = {
    "types": r"type-?checks?|types?|typing|tsc|mypy",
    "format": r"(format|fmt|prettier)\W?check|check\W?(format|fmt)",
    "lint": r"lint|vet|clippy|eslint|style",
    TEST: r"tests?|unit|spec|e2e|integration|doctests?",
    BUILD: r"build|compile|generate|codegen",
}
_VALUE = r"""[ =](?:'[^']*'|"[^"]*"|\S+)"""
_SELECTING_FLAGS = {
    "pytest": rf"--doctest-modules|--run-?\w+|(--doctest-glob|-m|-k|--ignore|--deselect){_VALUE}",
    "cargo test": rf"--all-features|--no-default-features|(--features|-F){_VALUE}|-- --(include-)?ignored",
    "go test": rf"--?tags{_VALUE}|-short",
}
"""Each runner's flags that select which tests run."""
_NODE_SELECTING_FLAGS = r"(--config|-c|--project|--selectProjects|--dir|--environment)[ =]\S+"
_NOT_A_PATH = re.compile(
    r"--(cov\S*|ignore|deselect|rootdir|require|import|loader|config|dir|junit-?xml)|-[cmkpr]"
)
"""Options whose value may be a path, but not one of tests."""
ARGUMENT_SENSITIVE = ("mypy", "cargo clippy")
"""Checks whose arguments decide what they find. For these, CI's command replaces a detected one."""
EXTENSIBLE_RUNNERS = tuple(_SELECTING_FLAGS)
"""Test runners whose selecting flags can be appended to a detected gate."""


@dataclass(frozen=True)
class ToolUse:
    """One run of a tool, reduced to what decides its result. Two equal uses check the same thing."""

    kind: str
    tool: str
    dir: str
    flags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


def use_of(root: Path, command: ShellCommand) -> ToolUse | None:
    """What a command checks, or None if it starts no known tool."""
    line = re.sub(r"^(\./|vendor/bin/)", "", str(command))
    if line.startswith("pytest") and " -m mypy" in line:  # a plug-in that runs no tests
        return ToolUse("types", "mypy", command.dir, ("pytest",))
    for kind, pattern in _TOOLS.items():
        if found := re.match(rf"(?:{pattern})(?= |$)", line):
            tool = _ALIASES.get(found[0], re.sub(r"^python\S*", "python", found[0]))
            manifest = re.search(r" --manifest-path[ =](\S*)Cargo.toml", line)
            folder = posixpath.normpath(posixpath.join(command.dir, manifest[1] if manifest else ""))
            if kind != TEST:
                return ToolUse(
                    kind, tool, folder, tuple(command.words[1:]) if tool in ARGUMENT_SENSITIVE else ()
                )
            selecting = _SELECTING_FLAGS.get(tool, _NODE_SELECTING_FLAGS)
            flags = tuple(each[0] for each in re.finditer(rf"(?<= )(?:{selecting})(?= |$)", line))
            has_paths = tool not in ("cargo test", "go test", "mvn", "gradle") and found[0] != "unittest"
            return ToolUse(kind, tool, folder, flags, _paths(root, command) if has_paths else ())
    return None


def runners_in(command: ShellCommand) -> set[ToolUse]:
    """The test runners that a block of shell mentions. Their arguments are not known."""
    named = re.findall(r"\b(pytest|jest|vitest|mocha|go test|cargo test)(?=\s|$)", str(command))
    return {ToolUse(TEST, tool, command.dir) for tool in named}


def _paths(root: Path, command: ShellCommand) -> tuple[str, ...]:
    """The arguments that are files, folders or globs of the project."""
    words = command.words
    named = {
        posixpath.normpath(word)
        for before, word in pairwise(words)
        if word[:1] not in ("-", "") and not _NOT_A_PATH.fullmatch(before)
        if is_inside(root, path := posixpath.join(command.dir, word))
        and ("*" in word or (root / path).exists())
    }
    return tuple(sorted(named - {"."}))


def kind_of_script(name: str) -> str | None:
    """The kind of check that a script's name suggests, such as "lint" for `lint:js`."""
    kinds = _SCRIPT_NAMES.items()
    return next((kind for kind, names in kinds if re.search(rf"(?<![a-z])({names})(?![a-z])", name)), None)
