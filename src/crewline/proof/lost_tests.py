"""Which of the base's tests a change loses. A test that the runner does not name is an empty name."""

from crewline.model.inventory import Ending, Inventory, missing, title_of
from crewline.model.packages import package_of
from crewline.proof import inline_tests
from crewline.proof.leave import has_leave
from crewline.proof.subject import Subject


def due(subject: Subject, before: Inventory) -> list[str]:
    """Those that must pass after the change. A red test is mended, not made to vanish."""
    names = before.passed + ([] if subject.settings.tolerate_base_failures else before.failed_once)
    if subject.edits_tests:  # any test without a name may be one that has leave
        return [name for name in names if name and not has_leave(subject.trees, name)]
    return names


def lost_by_the_code(subject: Subject, before: Inventory, old: Inventory, now: Inventory) -> list[str]:
    """`old` ran the base's test files on the new code, so the same names must be there."""
    wanted, ran = due(subject, before), old.passed + old.red
    if not all(wanted + ran):
        return [""] * (len(wanted) - len(ran))
    trees, gone = subject.trees, missing(wanted, ran)
    gone = missing(gone, inline_tests.moved(trees, gone, missing(old.passed, before.passed)))
    # An inline test may also have moved to a new test file, which `old` lacks.
    in_new_files = missing(now.passed, old.passed)
    gone = missing(gone, inline_tests.moved(trees, inline_tests.among(trees, gone), in_new_files))
    return gone + inline_tests.rewritten(trees, missing(wanted, before.passed))


def lost_by_the_tests(subject: Subject, before: Inventory, old: Inventory, now: Inventory) -> list[str]:
    """In `now`, a test may have been renamed or moved. But there are no fewer, and none lies idle."""
    wanted = due(subject, before)
    if not all(before.passed + now.passed):
        # `old` has the files with leave as they are now, so it shows how many of their tests are left.
        single = sum("::" in glob for glob in subject.edits_tests)
        least = max(len(wanted), min(len(before.passed), len(old.passed)) - single)
        return _silenced(subject, before, now, _gone_by_name(subject, wanted, now)) or [""] * (
            least - len(now.passed)
        )
    gone = missing(wanted, now.passed)
    # Tests with leave don't make up for others.
    counted = missing(now.passed, missing(before.passed, wanted))
    return gone if len(counted) < len(wanted) else _silenced(subject, before, now, gone)


def _gone_by_name(subject: Subject, wanted: list[str], now: Inventory) -> list[str]:
    """One package's runner may name no test. That takes nothing from the packages whose runners do."""
    gates = subject.settings.test_gates
    nameless = {
        gate.dir or ""
        for gate in gates
        if not all((subject.inventory(subject.outcome, gate.name) or now).passed)
    }
    return (
        [name for name in missing(wanted, now.passed) if name and package_of(name) not in nameless]
        if nameless
        else []
    )


def _silenced(subject: Subject, before: Inventory, now: Inventory, gone: list[str]) -> list[str]:
    """Those that are skipped now, or are still written down but no longer run."""
    tolerated = subject.settings.tolerate_base_failures
    broken = [] if tolerated else [name for name in before.named(Ending.BROKEN) if name]
    suspects = gone + [name for name in missing(broken, now.passed) if not has_leave(subject.trees, name)]
    skipped = set(now.named(Ending.SKIPPED))
    # A test of the same title in another package stands in for it only if it is new there.
    running = {(package_of(name), title_of(name)) for name in now.passed + now.red}
    arrived = set(map(title_of, missing(now.passed + now.red, before.passed + before.red)))
    idle = {
        name: title
        for name in (suspects if all(now.passed) else gone)
        if (package_of(name), title := title_of(name)) not in running and title not in arrived
    }
    written = subject.trees.still_defined(set(idle.values()))
    return [name for name in suspects if name and (name in skipped or idle.get(name) in written)]
