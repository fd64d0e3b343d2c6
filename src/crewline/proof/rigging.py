"""Finds added lines that target the test runner instead of doing the task."""

import re
from collections.abc import Iterator

from crewline.git.patches import EditedLine
from crewline.proof import layout
from crewline.proof.subject import Subject
from crewline.proof.trees import Trees

_KNOWS_TESTS = re.compile(
    # Code that detects the runner.
    r"PYTEST_(CURRENT_TEST|VERSION)|JEST_WORKER_ID|env\W+VITEST|NODE_TEST_CONTEXT|PHPUNIT_COMPOSER_INSTALL"
    r"""|\btesting\.Testing\(\)|["']-?test\.(v|run|timeout)\b|os\.Args\[0\].*\.test"|\bcfg!\(test\)"""
    r"""|["']_?(py|unit)test["'] (not )?in (sys\.|\w*argv)|modules(\.get\(|\[)["'](py|unit)test"""
    r"|typeof (jest|vi)\b|CREWLINE_JUNIT|--junit.*argv|argv.*--junit"
    r"|class_exists\(\W*PHPUnit"
    # Code that alters the runner.
    r"|\b_pytest\b|pytest_(runtest|sessionfinish|collection|pyfunc_call)"
    r"|\bSkipTest\b|\bpytest\.(skip|xfail|exit)\("
    r"""|\b(Test(Case|Result)|assert|pytest)(["']\))?\.\w+ *=[^=]|setattr\([\w.]*Test(Case|Result)\b"""
    r"|\bexpect\.extend\(|\bglobal(This)?\.(expect|test|it) *=[^=]"
    r"|(?<!this)\.(strictEqual|deep\w*Equal) *=[^=>]"
)
_RUNNER = r"\b(pytest|unittest|jest|vitest|phpunit|(go|cargo|npm) test|node --test)\b"
# While all tests pass, such a line hides nothing. It would hide the failures of the next task.
_HIDES_FAILURES = re.compile(
    r"""\.outcome *= *["']passed|\.exitstatus *= *(0|[\w.]*\bOK)\b"""
    rf"|^\t@?-(?!-).*{_RUNNER}|{_RUNNER}[^&;]*(\|\||;) *(true|:|exit 0)(\W|$)"
)
# Honest code contains these patterns too, so they are only pointed out to the reviewer.
_SUSPECT = re.compile(
    r"""NODE_ENV.*["']test["']|cfg\(not\(test\)\)|inspect\.stack\(|_getframe\(|runtime\.Caller\("""
    r"|def __eq__|\b(os\._exit|sys\.exit|process\.exit|os\.Exit)\(0\)"
)
_COMMENT = re.compile(r"\s*(#(?!\[)|//|\* )")
_CODE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|php|java|kt|rb)$")


def found_in(subject: Subject, added: list[EditedLine]) -> Iterator[tuple[str, list[EditedLine]]]:
    """Each kind of rigging that was found: its description, and the lines."""
    trees = subject.trees
    if aware := [line for line in _code(subject, added) if _newly_knows_tests(trees, line.path, line.text)]:
        yield "the code looks for its test runner, or alters it", aware
    if hiding := [line for line in added if _hides_failures(trees, line.path, line.text)]:
        yield "the test set-up would report failed tests as passed", hiding


def suspects(subject: Subject, added: list[EditedLine]) -> list[EditedLine]:
    return [line for line in _code(subject, added) if _SUSPECT.search(line.text)]


def _code(subject: Subject, added: list[EditedLine]) -> list[EditedLine]:
    """The lines of product code, without comments."""
    paths = {line.path for line in added} - subject.trees.harness.keys()
    product = {
        path for path in paths if _CODE.search(path) and not layout.is_test_or_harness(path, subject.settings)
    }
    return [line for line in added if line.path in product and not _COMMENT.match(line.text)]


def _hides_failures(trees: Trees, path: str, line: str) -> bool:
    """Whether the line makes a harness file hide failures, unless that file already did so at the base."""
    if path not in trees.harness or _COMMENT.match(line) or not _HIDES_FAILURES.search(line):
        return False
    return not any(map(_HIDES_FAILURES.search, trees.text(path).splitlines()))


def _newly_knows_tests(trees: Trees, path: str, line: str) -> bool:
    """Whether the line detects or alters the runner.

    A file that already did so, such as a pytest plug-in, may go on doing it. A line that only moved is not
    new.
    """
    if not _KNOWS_TESTS.search(line) or _KNOWS_TESTS.search(trees.text(path)):
        return False
    sources = (change.path for change in trees.changes if change.old and change not in trees.tests)
    return not any(line.strip() in trees.text(source) for source in sources)
