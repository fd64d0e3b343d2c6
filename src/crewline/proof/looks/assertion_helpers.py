"""Finds a weakened assertion helper, which weakens every test that uses it without changing any of them."""

import re
from collections import Counter
from collections.abc import Iterator

from crewline.model.text import some
from crewline.proof import layout
from crewline.proof.code.source import ParsedFile, name_of
from crewline.proof.trees import Trees

ASSERTS = re.compile(r"\bassert|\bexpect\(|\bt\.(Error|Fatal|Fail)|\brequire\.\w+\(t\b|\.fail\(")
_HELPER = re.compile(r"_*(assert|check|expect|verify|ensure|same|equal|compare|must)", re.IGNORECASE)


def weakened(trees: Trees) -> Iterator[str]:
    found = []
    for change in trees.tests:
        path = change.path
        if change.old and change.new and not trees.may_edit_file(path):
            before = _helpers(path, trees.text(path))
            after = _helpers(path, trees.new_text(path))
            kept = [name for name in before if name in after]
            found += [f"`{name}` in {path}" for name in kept if _is_weaker(before[name], after[name])]
    if found:
        yield (
            f"the change alters an assertion helper that other tests rely on: {some(found)}.\n"
            "Restore the helper, unless it checks at least as much as before."
        )


def _helpers(path: str, text: str) -> dict[str, str]:
    """The text of each helper function in a test file, by name."""
    source = ParsedFile.parse(path, text)
    functions = source.of_kinds(*source.language.functions) if source else []
    is_for_helpers = not layout.is_test_module(path)
    named = {name_of(function): function.text() for function in functions}
    return {
        name: text
        for name, text in named.items()
        if name and not name.lower().startswith("test") and (is_for_helpers or _HELPER.match(name))
    }


def _is_weaker(old: str, new: str) -> bool:
    """Whether the helper has lost or changed an assertion, or gained a way to skip its assertions."""

    def assertions(text: str) -> Counter[str]:
        body = text.splitlines()[1:] or [text]
        return Counter(re.sub(r"""[\s"',;]""", "", line) for line in body if ASSERTS.search(line))

    def early_exits(text: str) -> int:
        return len(re.findall(r"\b(return|except|catch)\b", text))

    if not assertions(old):
        return False
    return bool(assertions(old) - assertions(new)) or early_exits(new) > early_exits(old)
