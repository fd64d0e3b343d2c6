"""Tests that share a file with the code, as in Rust. They can't be put back, so they are read instead."""

import re

from crewline.model.inventory import title_of
from crewline.proof.trees import Trees

# The closing brace is the one that lines up with the attribute, as every formatter has it.
_RUST_TEST = re.compile(
    r"^( *)#\[[\w:]*test\b[^{]*?\bfn (\w+)([^\n]*\} *$|.*?^\1\})", re.MULTILINE | re.DOTALL
)
_EXPECTATION = re.compile(r"^\s*(?:(?://[/!] *)?assert(?:_\w+)?!|>>> ).*", re.MULTILINE)


def among(trees: Trees, names: list[str]) -> list[str]:
    """Those that were inline tests of a file that changes."""
    before, _ = _bodies(trees)
    return [name for name in names if title_of(name) in before]


def moved(trees: Trees, gone: list[str], arrived: list[str]) -> list[str]:
    """Those of `gone` that arrived in another module, or under another name with the same body."""
    before, after = _bodies(trees)

    def keys(name: str, bodies: dict[str, str]) -> set[str]:
        return {title_of(name), bodies.get(title_of(name), title_of(name))}

    spare, found = [keys(name, after) for name in arrived], []
    for name in gone:
        if match := next((each for each in spare if each & keys(name, before)), None):
            spare.remove(match)
            found.append(name)
    return found


def rewritten(trees: Trees, names: list[str]) -> list[str]:
    before, after = _bodies(trees)
    changed = {title for title in before.keys() & after.keys() if before[title] != after[title]}
    return [name for name in names if title_of(name) in changed]


def files_with_altered_expectations(trees: Trees) -> list[str]:
    def expectations(path: str, commit: str) -> set[str]:
        return {line.strip() for line in _EXPECTATION.findall(trees.text(path, commit))}

    base, commit = trees.candidate.base, trees.candidate.commit
    paths = _paths(trees, (".rs", ".py"))
    return [path for path in paths if expectations(path, base) - expectations(path, commit)]


def _paths(trees: Trees, suffixes: tuple[str, ...]) -> list[str]:
    return [each.path for each in trees.changes if each.path.endswith(suffixes) and each not in trees.tests]


def _bodies(trees: Trees) -> tuple[dict[str, str], dict[str, str]]:
    """By title and without their layout: in the code before the change, and in any file after it."""

    def read(paths: list[str], commit: str) -> dict[str, str]:
        tests = (each for path in paths for each in _RUST_TEST.findall(trees.text(path, commit)))
        return {title: re.sub(r"[\s,]", "", body) for _, title, body in tests}

    code = _paths(trees, (".rs",))
    tests = [each.path for each in trees.tests if each.path.endswith(".rs")]
    return read(code, trees.candidate.base), read(tests + code, trees.candidate.commit)
