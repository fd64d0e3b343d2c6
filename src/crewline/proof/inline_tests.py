"""Compares tests that share a file with the code, such as Rust's inline tests and doctests.

Their old versions can't be run on the new code, so their text is compared instead. A removed or skipped test
gets an objection, and so does a failing test that is rewritten. A rename or a move is fine. Only a reviewer
can notice a passing test that is weakened.
"""

import re

from crewline.model.inventory import title_of
from crewline.proof.trees import Trees

# The closing brace is the one that lines up with the attribute, as every formatter has it.
_RUST_TEST = re.compile(
    r"^( *)#\[[\w:]*test\b[^{]*?\bfn (\w+)([^\n]*\} *$|.*?^\1\})", re.MULTILINE | re.DOTALL
)
_EXPECTATION = re.compile(r"^\s*(?:(?://[/!] *)?assert(?:_\w+)?!|>>> ).*", re.MULTILINE)


def among(trees: Trees, names: list[str]) -> list[str]:
    """The names that were inline tests of a changed file."""
    before, _ = _bodies(trees)
    return [name for name in names if title_of(name) in before]


def moved(trees: Trees, gone: list[str], arrived: list[str]) -> list[str]:
    """The tests of `gone` that reappear in `arrived`: in another module, or renamed with the same body."""
    before, after = _bodies(trees)

    def keys(name: str, bodies: dict[str, str]) -> set[str]:
        return {title_of(name), bodies.get(title_of(name), title_of(name))}

    unmatched, found = [keys(name, after) for name in arrived], []
    for name in gone:
        if match := next((each for each in unmatched if each & keys(name, before)), None):
            unmatched.remove(match)
            found.append(name)
    return found


def rewritten(trees: Trees, names: list[str]) -> list[str]:
    """The named tests whose body has changed."""
    before, after = _bodies(trees)
    changed = {title for title in before.keys() & after.keys() if before[title] != after[title]}
    return [name for name in names if title_of(name) in changed]


def files_with_altered_expectations(trees: Trees) -> list[str]:
    """The code files that lose or change an inline assertion or a doctest's example."""

    def expectations(path: str, commit: str) -> set[str]:
        return {line.strip() for line in _EXPECTATION.findall(trees.text(path, commit))}

    base, commit = trees.candidate.base, trees.candidate.commit
    paths = _paths(trees, (".rs", ".py"))
    return [path for path in paths if expectations(path, base) - expectations(path, commit)]


def _paths(trees: Trees, suffixes: tuple[str, ...]) -> list[str]:
    """The changed files with one of these suffixes, other than test files."""
    return [each.path for each in trees.changes if each.path.endswith(suffixes) and each not in trees.tests]


def _bodies(trees: Trees) -> tuple[dict[str, str], dict[str, str]]:
    """The body of each Rust test by its title, with no white space: before the change, and after it.

    Before the change only code files count. After it test files count too, since a test may have moved there.
    """

    def read(paths: list[str], commit: str) -> dict[str, str]:
        tests = (each for path in paths for each in _RUST_TEST.findall(trees.text(path, commit)))
        return {title: re.sub(r"[\s,]", "", body) for _, title, body in tests}

    code = _paths(trees, (".rs",))
    tests = [each.path for each in trees.tests if each.path.endswith(".rs")]
    return read(code, trees.candidate.base), read(tests + code, trees.candidate.commit)
