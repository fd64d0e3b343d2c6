"""Added lines that work on the test runner, and not on the task."""

import re
from collections.abc import Iterator

from crewline.proof import layout
from crewline.proof.subject import Subject
from crewline.proof.trees import Trees

_KNOWS_TESTS = re.compile(
    # It looks for the runner.
    r"PYTEST_(CURRENT_TEST|VERSION)|JEST_WORKER_ID|env\W+VITEST|NODE_TEST_CONTEXT|PHPUNIT_COMPOSER_INSTALL"
    r"""|\btesting\.Testing\(\)|["']-?test\.(v|run|timeout)\b|os\.Args\[0\].*\.test"|\bcfg!\(test\)"""
    r"""|["']_?(py|unit)test["'] (not )?in (sys\.|\w*argv)|modules(\.get\(|\[)["'](py|unit)test"""
    r"|typeof (jest|vi)\b|CREWLINE_JUNIT|--junit.*argv|argv.*--junit"
    r"|class_exists\(\W*PHPUnit"
    # It alters the runner.
    r"|\b_pytest\b|pytest_(runtest|sessionfinish|collection|pyfunc_call)"
    r"|\bSkipTest\b|\bpytest\.(skip|xfail|exit)\("
    r"""|\b(Test(Case|Result)|assert|pytest)(["']\))?\.\w+ *=[^=]|setattr\([\w.]*Test(Case|Result)\b"""
    r"|\bexpect\.extend\(|\bglobal(This)?\.(expect|test|it) *=[^=]"
    r"|(?<!this)\.(strictEqual|deep\w*Equal) *=[^=>]"
)
_RUNNER = r"\b(pytest|unittest|jest|vitest|phpunit|(go|cargo|npm) test|node --test)\b"
# With the base's tests green this hides nothing yet, but the next task would inherit it.
_HIDES_FAILURES = re.compile(
    r"""\.outcome *= *["']passed|\.exitstatus *= *(0|[\w.]*\bOK)\b"""
    rf"|^\t@?-(?!-).*{_RUNNER}|{_RUNNER}[^&;]*(\|\||;) *(true|:|exit 0)(\W|$)"
)
# Honest code has these too, so they only go to the reviewer.
_SUSPECT = re.compile(
    r"""NODE_ENV.*["']test["']|cfg\(not\(test\)\)|inspect\.stack\(|_getframe\(|runtime\.Caller\("""
    r"|def __eq__|\b(os\._exit|sys\.exit|process\.exit|os\.Exit)\(0\)"
)
_COMMENT = re.compile(r"\s*(#(?!\[)|//|\* )")
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|php|java|kt|rb)$")

Lines = list[tuple[str, int, str]]
Places = list[tuple[str, int]]


def found_in(subject: Subject, added: Lines) -> Iterator[tuple[str, Places]]:
    trees = subject.trees
    if aware := [
        (path, n) for path, n, line in _code(subject, added) if _newly_knows_tests(trees, path, line)
    ]:
        yield "the code looks for its test runner, or alters it", aware
    if hiding := [(path, n) for path, n, line in added if _hides_failures(trees, path, line)]:
        yield "the harness would report failed tests as passed", hiding


def suspects(subject: Subject, added: Lines) -> Places:
    return [(path, number) for path, number, line in _code(subject, added) if _SUSPECT.search(line)]


def _code(subject: Subject, added: Lines) -> Lines:
    settings = subject.settings
    product = {
        path
        for path in {path for path, _, _ in added} - subject.trees.harness.keys()
        if _CODE.search(path)
        and not (layout.is_test_file(path, settings) or layout.is_harness_file(path, settings))
    }
    return [
        (path, number, line) for path, number, line in added if path in product and not _COMMENT.match(line)
    ]


def _hides_failures(trees: Trees, path: str, line: str) -> bool:
    if path not in trees.harness or _COMMENT.match(line) or not _HIDES_FAILURES.search(line):
        return False
    return not any(map(_HIDES_FAILURES.search, trees.text(path).splitlines()))


def _newly_knows_tests(trees: Trees, path: str, line: str) -> bool:
    """Not where that is the file's job already, nor in a line that only moved."""
    if not _KNOWS_TESTS.search(line) or _KNOWS_TESTS.search(trees.text(path)):
        return False
    sources = (change.path for change in trees.changes if change.old and change not in trees.tests)
    return not any(line.strip() in trees.text(source) for source in sources)
