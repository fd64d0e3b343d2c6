"""Tests that share a file with the code, as in Rust. They can't be put back, so they are read instead."""

import re

from crewline.model.inventory import title_of
from crewline.proof.trees import Trees

# The closing brace is the one that lines up with the attribute, as every formatter has it.
_RUST_TEST = re.compile(
    r"^( *)#\[[\w:]*test\b[^{]*?\bfn (\w+)([^\n]*\} *$|.*?^\1\})", re.MULTILINE | re.DOTALL
)
_EXPECTATION = re.compile(r"^\s*(?:(?://[/!] *)?assert(?:_\w+)?!|>>> ).*", re.MULTILINE)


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
    def expectations(text: str) -> set[str]:
        return {line.strip() for line in _EXPECTATION.findall(text)}

    texts = _texts(trees, (".rs", ".py"))
    return [path for path, (old, new) in texts.items() if expectations(old) - expectations(new)]


def _texts(trees: Trees, suffixes: tuple[str, ...]) -> dict[str, tuple[str, str]]:
    paths = [each.path for each in trees.changes if each.path.endswith(suffixes) and each not in trees.tests]
    return {path: (trees.text(path), trees.text(path, trees.candidate.commit)) for path in paths}


def _bodies(trees: Trees) -> tuple[dict[str, str], dict[str, str]]:
    """By title, before and after the change, without their layout."""

    def read(text: str) -> dict[str, str]:
        return {title: re.sub(r"[\s,]", "", body) for _, title, body in _RUST_TEST.findall(text)}

    texts = _texts(trees, (".rs",)).values()
    return read("\n".join(old for old, _ in texts)), read("\n".join(new for _, new in texts))
