"""Works out which of the base's tests a change loses.

Three inventories are compared: `before` (the base), `old` (the base's tests on the new code) and `now` (the
whole change). Where a runner prints only totals, lost tests are counted, and each is listed as "".
"""

from crewline.model.inventory import Ending, Inventory, missing, title_of
from crewline.model.packages import package_of
from crewline.proof import inline_tests
from crewline.proof.edit_permission import may_edit_test
from crewline.proof.subject import Subject


def required_tests(subject: Subject, before: Inventory) -> list[str]:
    """The tests that must pass after a change. A failing test must be fixed, not removed."""
    return before.passed + ([] if subject.settings.tolerate_base_failures else before.failed_once)


def _required_unless_editable(subject: Subject, before: Inventory) -> list[str]:
    names = required_tests(subject, before)
    if subject.edits_tests:  # a test with no name may be one of those that the task may edit
        return [name for name in names if name and not may_edit_test(subject.trees, name)]
    return names


def lost_by_the_code(subject: Subject, before: Inventory, old: Inventory, now: Inventory) -> list[str]:
    """The tests that are lost through the change to the code.

    `old` ran the base's test files on the new code, so it must have the same names as `before`.
    """
    required, ran = _required_unless_editable(subject, before), old.passed + old.red
    if not all(required + ran):
        return [""] * (len(required) - len(ran))
    trees, gone = subject.trees, missing(required, ran)
    gone = missing(gone, inline_tests.moved(trees, gone, missing(old.passed, before.passed)))
    # An inline test may also have moved to a new test file, which `old` lacks.
    in_new_files = missing(now.passed, old.passed)
    gone = missing(gone, inline_tests.moved(trees, inline_tests.among(trees, gone), in_new_files))
    return gone + inline_tests.rewritten(trees, missing(required, before.passed))


def lost_by_the_tests(subject: Subject, before: Inventory, old: Inventory, now: Inventory) -> list[str]:
    """The tests that are lost through the change to the test files.

    A test may be renamed or moved. But there must be no fewer tests, and none may be switched off.
    """
    required = _required_unless_editable(subject, before)
    if not all(before.passed + now.passed):
        # `old` ran the editable files as they are now, so it shows how many of their tests are left.
        single_editable_tests = sum("::" in glob for glob in subject.edits_tests)
        least = max(len(required), min(len(before.passed), len(old.passed)) - single_editable_tests)
        named = _switched_off(subject, before, now, _gone_by_name(subject, required, now))
        return named or [""] * (least - len(now.passed))
    gone = missing(required, now.passed)
    # Tests that the task may edit don't make up for lost ones.
    counted = missing(now.passed, missing(before.passed, required))
    return gone if len(counted) < len(required) else _switched_off(subject, before, now, gone)


def _gone_by_name(subject: Subject, required: list[str], now: Inventory) -> list[str]:
    """In a repository where some package's runner names no tests: the missing tests of the other packages."""
    gates = subject.settings.test_gates
    nameless = {
        gate.dir or ""
        for gate in gates
        if not all((subject.inventory(subject.outcome, gate.name) or now).passed)
    }
    if not nameless:
        return []
    return [name for name in missing(required, now.passed) if name and package_of(name) not in nameless]


def _switched_off(subject: Subject, before: Inventory, now: Inventory, gone: list[str]) -> list[str]:
    """The tests that are now skipped, or that are still defined in a file but no longer run."""
    tolerated = subject.settings.tolerate_base_failures
    broken = [] if tolerated else [name for name in before.named(Ending.BROKEN) if name]
    suspects = gone + [name for name in missing(broken, now.passed) if not may_edit_test(subject.trees, name)]
    skipped = set(now.named(Ending.SKIPPED))
    # A test with the same title in another package counts as the moved test only if it is new there.
    running = {(package_of(name), title_of(name)) for name in now.passed + now.red}
    arrived = set(map(title_of, missing(now.passed + now.red, before.passed + before.red)))
    idle = {
        name: title
        for name in (suspects if all(now.passed) else gone)
        if (package_of(name), title := title_of(name)) not in running and title not in arrived
    }
    still_defined = subject.trees.still_defined(set(idle.values()))
    return [name for name in suspects if name and (name in skipped or idle.get(name) in still_defined)]
