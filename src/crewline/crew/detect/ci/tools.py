"""The programs that check a project, and the arguments that decide which tests they run."""

import posixpath
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from crewline.crew.detect.ci.shell import Call, is_inside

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
_SAME = {
    "py.test": "pytest",
    "unittest": "pytest",
    "gotestsum": "go test",
    "mvnw": "mvn",
    "gradlew": "gradle",
}
_SAME |= {"cargo nextest run": "cargo test", "cargo llvm-cov": "cargo test", "richgo test": "go test"}
_SCRIPT_NAMES = {
    "types": r"type-?checks?|types?|typing|tsc|mypy",
    "format": r"(format|fmt|prettier)\W?check|check\W?(format|fmt)",
    "lint": r"lint|vet|clippy|eslint|style",
    TEST: r"tests?|unit|spec|e2e|integration|doctests?",
    BUILD: r"build|compile|generate|codegen",
}
_VALUE = r"""[ =](?:'[^']*'|"[^"]*"|\S+)"""
_CHOOSING = {
    "pytest": rf"--doctest-modules|--run-?\w+|(--doctest-glob|-m|-k|--ignore|--deselect){_VALUE}",
    "cargo test": rf"--all-features|--no-default-features|(--features|-F){_VALUE}|-- --(include-)?ignored",
    "go test": rf"--?tags{_VALUE}|-short",
}
_CHOOSING_IN_NODE = r"(--config|-c|--project|--selectProjects|--dir|--environment)[ =]\S+"
_NOT_A_PATH = re.compile(
    r"--(cov\S*|ignore|deselect|rootdir|require|import|loader|config|dir|junit-?xml)|-[cmkpr]"
)
BY_ARGUMENTS = ("mypy", "cargo clippy")
"""Checks whose arguments decide what they find, so that CI's are better than a guess."""
WITH_FLAGS = tuple(_CHOOSING)
"""Runners whose choosing flags can be added to a gate that was detected."""


@dataclass(frozen=True)
class Use:
    """One run of a tool. Two that are equal check the same thing."""

    kind: str
    tool: str
    dir: str
    flags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


def use_of(root: Path, call: Call) -> Use | None:
    line = re.sub(r"^(\./|vendor/bin/)", "", str(call))
    if line.startswith("pytest") and " -m mypy" in line:  # a plug-in that runs no tests
        return Use("types", "mypy", call.dir, ("pytest",))
    for kind, pattern in _TOOLS.items():
        if found := re.match(rf"(?:{pattern})(?= |$)", line):
            tool = _SAME.get(found[0], re.sub(r"^python\S*", "python", found[0]))
            manifest = re.search(r" --manifest-path[ =](\S*)Cargo.toml", line)
            folder = posixpath.normpath(posixpath.join(call.dir, manifest[1] if manifest else ""))
            if kind != TEST:
                return Use(kind, tool, folder, tuple(call.words[1:]) if tool in BY_ARGUMENTS else ())
            choosing = _CHOOSING.get(tool, _CHOOSING_IN_NODE)
            flags = tuple(each[0] for each in re.finditer(rf"(?<= )(?:{choosing})(?= |$)", line))
            has_paths = tool not in ("cargo test", "go test", "mvn", "gradle") and found[0] != "unittest"
            return Use(kind, tool, folder, flags, _paths(root, call) if has_paths else ())
    return None


def runners_in(call: Call) -> set[Use]:
    """For a block of shell, of which only the words are known."""
    named = re.findall(r"\b(pytest|jest|vitest|mocha|go test|cargo test)(?=\s|$)", str(call))
    return {Use(TEST, tool, call.dir) for tool in named}


def _paths(root: Path, call: Call) -> tuple[str, ...]:
    words = call.words
    named = {
        posixpath.normpath(word)
        for before, word in pairwise(words)
        if word[:1] not in ("-", "") and not _NOT_A_PATH.fullmatch(before)
        if is_inside(root, path := posixpath.join(call.dir, word)) and ("*" in word or (root / path).exists())
    }
    return tuple(sorted(named - {"."}))


def kind_of_script(name: str) -> str | None:
    kinds = _SCRIPT_NAMES.items()
    return next((kind for kind, names in kinds if re.search(rf"(?<![a-z])({names})(?![a-z])", name)), None)
