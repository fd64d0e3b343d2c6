"""Checks that the tests that passed before the change still run and pass. A rename or a move is fine."""

import re
from pathlib import PurePosixPath

from crewline.model.inventory import Inventory, pooled
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.proof import Hold, Objection
from crewline.model.text import some
from crewline.process.threads import blocking
from crewline.proof import inline_tests
from crewline.proof.lost_tests import lost_by_the_code, lost_by_the_tests
from crewline.proof.old_tests import found_no_tests, unexcused
from crewline.proof.subject import Subject

SOURCE = "the inventory of tests"


async def no_test_is_lost(subject: Subject) -> list[Objection]:
    if not subject.settings.test_gates:
        return []
    return await blocking(_compare, subject, await subject.runner.baseline())


def _compare(subject: Subject, baseline: GateOutcome) -> list[Objection]:
    if files := inline_tests.files_with_altered_expectations(subject.trees):
        subject.facts.append(
            f"The change alters assertions or examples inside {some(files)}, and the old ones could not be "
            "run. Check that the new ones are no weaker."
        )
    gates = [gate.name for gate in subject.settings.test_gates]
    # All gates together, since a test may move from one to another.
    before = pooled(subject.inventory(baseline, gate) for gate in gates)
    now = pooled(subject.inventory(subject.outcome, gate) for gate in gates)
    old = pooled(subject.runner.inventory(_old_run(subject, gate)) for gate in gates)
    if not before.cases:
        return []
    lost = [name for gate in gates for name in _lost_in(subject, baseline, gate)]
    if lost := lost or lost_by_the_tests(subject, before, old, now):
        text = (
            f"tests no longer run or pass: {listed(lost)}{_likely_files(subject, lost)}.\n"
            f"{len(before.passed)} passed before this change, and {len(now.passed)} pass now. "
            "Restore those tests, or say in your summary why they must be removed."
        )
        return [Objection(source=SOURCE, text=text, hold=Hold.TESTS, about=sorted(lost))]
    if silent := [gate for gate in gates if _fell_silent(subject, baseline, gate)]:
        text = (
            f"the gate {some(silent)} exited 0 with no sign that any test ran, though tests ran before this "
            "change.\nFind what stops the test runner before it prints its summary, and remove it."
        )
        return [Objection(source=SOURCE, text=text, hold=Hold.TESTS, about=silent)]
    subject.facts.append(f"Passing tests: {len(before.passed)} before the change, {len(now.passed)} now.")
    return []


def _old_run(subject: Subject, gate: str) -> GateRun | None:
    """The run of the base's tests on the new code.

    If the change touches no test, that is the gate's own run.
    """
    runs = (outcome.of(gate) for outcome in (subject.old_outcome, subject.outcome) if outcome)
    return next(filter(None, runs), None)


def _lost_in(subject: Subject, baseline: GateOutcome, gate: str) -> list[str]:
    """The tests of one gate that no longer run because of the change to the code."""
    before, run = subject.inventory(baseline, gate), _old_run(subject, gate)
    old = subject.runner.inventory(run) or Inventory()
    # The old-tests rule already objects to a red run, so it is not reported again here.
    is_reported = run and not run.green and not found_no_tests(run) and not old.cases
    if not before or is_reported or unexcused(subject, before, old):
        return []
    return lost_by_the_code(subject, before, old, subject.inventory(subject.outcome, gate) or Inventory())


def _fell_silent(subject: Subject, baseline: GateOutcome, gate: str) -> bool:
    """Whether a gate that was red at the base now reports no test at all.

    Counting can't catch this if the base's tests all failed to load.
    """
    before, now = subject.inventory(baseline, gate), subject.inventory(subject.outcome, gate)
    return bool(before and before.red and not (now and now.passed + now.red))


def listed(names: list[str]) -> str:
    """The tests' names for a message, or their number if the runner does not name them."""
    return some(names, 20) if all(names) else f"{len(names)} that the runner does not name"


def _likely_files(subject: Subject, lost: list[str]) -> str:
    """Where lost tests with no name probably were: in altered files, or in files that the harness omits."""
    if all(lost):
        return ""
    trees = subject.trees
    harness = " ".join(trees.new_text(path) for path in trees.harness)
    words = set(re.findall(r"\w+", harness))
    modules = trees.test_modules
    not_in_harness = [path for path in modules if PurePosixPath(path).name.partition(".")[0] not in words]
    altered = [change.path for change in trees.tests if change.path in modules]
    files = altered or (not_in_harness if not_in_harness != modules else [])
    return f", probably in {some(files)}" if files else ""
