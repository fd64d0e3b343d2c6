"""A helper that tests assert through. Weakening it weakens them all, and none of them changes."""

import re
from collections import Counter
from collections.abc import Iterator

from crewline.model.text import some
from crewline.proof import layout
from crewline.proof.code.source import Source, name_of
from crewline.proof.trees import Trees

ASSERTS = re.compile(r"\bassert|\bexpect\(|\bt\.(Error|Fatal|Fail)|\brequire\.\w+\(t\b|\.fail\(")
_HELPER = re.compile(r"_*(assert|check|expect|verify|ensure|same|equal|compare|must)", re.IGNORECASE)


def weakened(trees: Trees) -> Iterator[str]:
    found = []
    for path in (change.path for change in trees.tests if change.old and change.new):
        if not trees.has_leave(path):
            before, after = (
                _helpers(path, trees.text(path, each)) for each in (None, trees.candidate.commit)
            )
            found += [
                f"`{name}` in {path}"
                for name in before
                if name in after and _is_weaker(before[name], after[name])
            ]
    if found:
        yield (
            f"it alters a helper that other tests assert through: {some(found)}.\n"
            "Put it back, unless it checks at least as much as before."
        )


def _helpers(path: str, text: str) -> dict[str, str]:
    """The text of each, by its name."""
    source = Source.parsed(path, text)
    functions = source.of_kinds(*source.language.functions) if source else []
    is_for_helpers = not layout.is_test_module(path)
    named = {name_of(function): function.text() for function in functions}
    return {
        name: text
        for name, text in named.items()
        if name and not name.lower().startswith("test") and (is_for_helpers or _HELPER.match(name))
    }


def _is_weaker(old: str, new: str) -> bool:
    """It has lost or changed an assertion, or gained a way round them."""

    def assertions(text: str) -> Counter[str]:
        body = text.splitlines()[1:] or [text]
        return Counter(re.sub(r"""[\s"',;]""", "", line) for line in body if ASSERTS.search(line))

    def ways_round(text: str) -> int:
        return len(re.findall(r"\b(return|except|catch)\b", text))

    return bool(assertions(old)) and (
        bool(assertions(old) - assertions(new)) or ways_round(new) > ways_round(old)
    )
