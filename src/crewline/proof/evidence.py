"""Finds the evidence: the tests, new or old, that fail before a change and pass after it."""

import re
from dataclasses import dataclass
from functools import cached_property

from crewline.model.inventory import Case, Ending, Inventory, missing, steady, title_of
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.proof import Strength
from crewline.model.settings import Gate
from crewline.process.threads import blocking
from crewline.proof.code.source import name_of
from crewline.proof.subject import Subject


@dataclass(frozen=True)
class GateEvidence:
    """The evidence among one gate's tests."""

    gate: Gate
    old_commit: str
    """The old code, on which these tests failed."""
    failed: list[Case]
    """The tests that ran on the old code, and failed."""
    unloaded: list[str]
    """The tests that could not be loaded on the old code. "" means any test, if the runner names none."""
    now: Inventory | None
    """The gate's tests on the new code."""
    seconds: float
    """How long the whole gate takes."""

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(case.name for case in self.failed), *self.unloaded]))

    @cached_property
    def _steady_names(self) -> set[str]:
        return set(map(steady, self.names))

    def is_all_in(self, cases: list[Case]) -> bool:
        return all(self.names) and self._steady_names <= {steady(case.name) for case in cases}

    def among(self, inventory: Inventory | None) -> list[Case]:
        """How these tests ended in another run. Tests that also fail on the unmutated change are left out."""
        wanted, red = self._steady_names, set(self.now.red) if self.now else set()
        cases = (case for case in (inventory or Inventory()).cases if case.name not in red)
        return [case for case in cases if not case.name or "" in wanted or steady(case.name) in wanted]


async def find_evidence(subject: Subject) -> list[GateEvidence]:
    """Run the new tests on the old code, and collect each gate's evidence.

    A `verify` that starts no test runner counts as proof at once, since the developer can't have written it.
    """
    trees, tests = subject.trees, subject.settings.test_gates
    baseline = await subject.runner.baseline() if tests else None
    needs_crossed_run = await blocking(_changes_tests_and_code, subject)
    commit = await blocking(trees.new_tests_on_old_code) if needs_crossed_run else subject.candidate.base
    verify = [
        gate.model_copy(update={"tests": gate.starts_test_runner and needs_crossed_run})
        for gate in subject.verify
    ]
    # If the change touches no test, the baseline has already run the same tests on the old code.
    red = [] if needs_crossed_run or not baseline or baseline.setup_failed else baseline.red
    if gates := [*(tests if needs_crossed_run else []), *verify]:
        outcome = await subject.runner.gates("new-tests", commit, gates)
        red += [] if outcome.setup_failed else outcome.red
    found: list[GateEvidence] = []
    for gate in [*tests, *verify]:
        run = next((each for each in red if each.name == gate.name), None)
        if run and not gate.is_test:
            subject.add_evidence(Strength.ASSERTION, "`verify` fails without the change.")
        elif run:
            before = subject.inventory(baseline, gate.name) or Inventory()
            found += filter(None, [_of_gate(subject, gate, commit, run, before)])
    return found or await blocking(_tests_inside_new_code, subject, commit, baseline)


def _changes_tests_and_code(subject: Subject) -> bool:
    trees = subject.trees
    writes_tests = any(change.new for change in trees.tests) or bool(trees.inline_tests)
    return writes_tests and len(trees.changes) > len(trees.tests)


def _of_gate(
    subject: Subject, gate: Gate, commit: str, run: GateRun, at_base: Inventory
) -> GateEvidence | None:
    old, now = subject.runner.inventory(run), subject.inventory(subject.outcome, gate.name)
    is_named = bool(now and now.passed and all(now.passed))
    passing = set(map(steady, now.passed)) if now and is_named else set()
    excluded = {*subject.flaky, *(now.red if now else [])}
    red = [case for case in (old or Inventory()).cases if case.is_red and case.name not in excluded]
    if is_named:
        failed = [case for case in red if steady(case.name) in passing]
    else:
        loaded = (case for case in red if "_FailedTest" not in case.name)  # unittest's name for a whole file
        failed = [case for case in loaded if case.trouble or case.ending is Ending.FAILED]
    unloaded = []
    if not (old and old.cases) or len(failed) < len(red):
        unloaded = _unloaded(old or Inventory(), now, at_base) if now and is_named else [""]
    unloaded = [name for name in unloaded if name not in subject.flaky]
    if not (failed or unloaded):
        return None
    return GateEvidence(gate, commit, failed, unloaded, now, _seconds(subject, gate))


def _unloaded(old: Inventory, now: Inventory, at_base: Inventory) -> list[str]:
    """The passing tests that are absent from the run on the old code, since their file did not load.

    Old tests in the same file as a new test fail to load with it. They count only if the change adds no test.
    """
    absent = missing(now.passed, [case.name for case in old.cases])
    adds_tests = missing((case.name for case in now.cases), (case.name for case in at_base.cases))
    return missing(absent, at_base.passed) if adds_tests and all(at_base.passed) else absent


def _tests_inside_new_code(subject: Subject, commit: str, baseline: GateOutcome | None) -> list[GateEvidence]:
    """Evidence that can't run on the old code: a new function's doctest, or a new Rust module's tests."""
    trees = subject.trees
    if not (baseline and any(change.path.endswith((".rs", ".py")) for change in trees.changes)):
        return []
    files = subject.product.files
    titles = {name_of(each) for code in files for each in code.functions if code.is_new(each)}
    new_modules = [each.path for each in trees.changes if not each.old and each.path in trees.inline_tests]
    titles.update(re.findall(r"\bfn (\w+)\(", trees.added_to(new_modules)))
    titles -= set(re.findall(r"\w+", trees.added_to([each.path for each in trees.tests])))
    found = []
    for gate in subject.settings.test_gates:
        before, now = (subject.inventory(each, gate.name) for each in (baseline, subject.outcome))
        new_names = missing(now.passed if now else [], before.passed if before else [])
        if names := [
            name
            for name in new_names
            if name and title_of(name) in titles and _is_in_new_code(name, new_modules)
        ]:
            found.append(GateEvidence(gate, commit, [], names, now, _seconds(subject, gate)))
    return found


def _is_in_new_code(name: str, new_modules: list[str]) -> bool:
    """False for an inline test of an old Rust module, which only shares its name with a new function."""
    return bool(new_modules) or "tests::" not in name


def _seconds(subject: Subject, gate: Gate) -> float:
    runs = subject.outcome.runs if subject.outcome else []
    return next((run.seconds for run in runs if run.name == gate.name), 0) or sum(run.seconds for run in runs)
