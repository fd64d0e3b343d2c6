"""New tests that show nothing because they never run: they are skipped, or the runner does not find them."""

import re
from collections import Counter

from crewline.model.inventory import Ending, missing, pooled
from crewline.model.jobs import GateOutcome
from crewline.model.text import some
from crewline.proof.code.languages import language_of
from crewline.proof.subject import Subject

_DEFINITION = re.compile(
    r"""\s*(?:(?:async )?def test|(?:test|it)(?:\.\w+)?\(\s*['"`]|func Test|#\[[\w:]*test\b|@Test\b"""
    r"|(?:public )?function test)"
)
_MEANT_AS_TESTS = re.compile(r"test|spec|check", re.IGNORECASE)


def idle_tests(subject: Subject, baseline: GateOutcome) -> str | None:
    """Say what is wrong if a change to the code adds tests, and no new test passes. Otherwise None."""
    trees, gates = subject.trees, [gate.name for gate in subject.settings.test_gates]
    before = pooled(subject.inventory(baseline, gate) for gate in gates)
    now = pooled(subject.inventory(subject.outcome, gate) for gate in gates)
    gained = Counter[str]()
    for line in trees.edited_lines:
        if _DEFINITION.match(line.text) and _may_contain_tests(line.path):
            gained[line.path] += 1 if line.is_added else -1
    has_code = len(trees.changes) > len(trees.tests)
    if not (has_code and now.cases) or gained.total() <= 0 or missing(now.passed, before.passed):
        return None
    files = [path for path, count in gained.items() if count > 0]
    if skipped := missing(now.named(Ending.SKIPPED), before.named(Ending.SKIPPED)):
        return f"the new tests are skipped or expected to fail: {some([*filter(None, skipped)] or files)}."
    return f"the test gate does not run the new tests in {some(files)}."


def _may_contain_tests(path: str) -> bool:
    return bool(language_of(path)) and (path.endswith(".rs") or bool(_MEANT_AS_TESTS.search(path)))
