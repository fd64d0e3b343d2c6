"""Runs one gate's evidence on other versions of the code, with as few other tests as possible.

pytest, Go and Maven are told which tests to run. For other runners of Python, JavaScript and PHP, the other
test files are left out of the tree. Evidence that fails without the other tests is run with all of them.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from pathlib import PurePosixPath

from crewline.model.inventory import Case, Ending
from crewline.model.jobs import GateRun, Trial
from crewline.model.text import typed
from crewline.process.threads import blocking
from crewline.proof.code.languages import GO, JAVA, PROBE_MESSAGE, RUST, language_of
from crewline.proof.evidence import GateEvidence
from crewline.proof.names import is_in
from crewline.proof.subject import Subject
from crewline.proof.trees import FileEntries


class OutOfTime(Exception):
    """The limit `mutants_s` is used up."""


class Reaction(Enum):
    """How the evidence ended on one version of the code."""

    PASSES = auto()
    FAILS = auto()
    """An assertion failed."""
    CRASHES = auto()
    UNKNOWN = auto()
    """The code did not build, the run timed out, or the runner does not say."""


@dataclass
class TimeBudget:
    """The time left for trials.

    It counts recorded run times, so a resumed proof stops where the first did.
    """

    seconds_left: float
    runs: int = 0


@dataclass
class Trials:
    subject: Subject
    evidence: GateEvidence
    budget: TimeBudget
    _can_narrow: bool | None = None
    """Whether the evidence can run without the other tests. None until a run has shown that."""
    _was_narrowed: bool = False
    """Whether the last run left out the other tests."""
    _isolation_is_checked: bool = False
    """Whether it is known how the evidence does by itself on the unmutated change."""
    noticed: set[str] = field(default_factory=set)
    """The tests that were red on some version of the new code."""
    passed: dict[str, set[str]] = field(default_factory=dict)
    """The tests that passed in the latest trial of each kind, such as "probe"."""

    async def failing_again(self) -> list[Case] | None:
        """Run the evidence on the old code again, and give the red tests. None if the run gave no result."""
        run, cases = await self._run("old-code", self.evidence.old_commit, {})
        return [case for case in cases if case.is_red] if cases or run.green else None

    async def reaction_to(self, files: FileEntries, name: str) -> Reaction:
        """Run the evidence on the change with these files replaced. `name` is the kind of trial."""
        run, cases = await self._run(name, self.subject.candidate.commit, files)
        if not any(case.is_red for case in cases):
            self._isolation_is_checked = self._isolation_is_checked or self.evidence.is_all_in(cases)
        elif not self._hit_probe(run) and await self._needs_other_tests():
            run, cases = await self._run(name, self.subject.candidate.commit, files)
        self.noticed |= {case.name for case in cases if case.is_red}
        self.passed[name] = {case.name for case in cases if case.ending is Ending.PASSED}
        if run.exit_code is None:
            return Reaction.UNKNOWN
        if any(case.failed_an_assertion for case in cases):
            return Reaction.FAILS
        # A gate can be red with the evidence green: other tests may fail, or a coverage goal be missed.
        has_passed = bool(cases) and not any(case.is_red for case in cases)
        if has_passed and self.evidence.is_all_in(cases):
            return Reaction.PASSES
        if any(case.trouble for case in cases) or (run.exit_code and self._hit_probe(run)):
            return Reaction.CRASHES
        return Reaction.PASSES if run.green or has_passed else Reaction.UNKNOWN

    async def _needs_other_tests(self) -> bool:
        """Whether the evidence fails by itself on the unmutated change, as when it needs others' state."""
        if self._isolation_is_checked or not self._was_narrowed:
            return False
        self._isolation_is_checked = True
        _, cases = await self._run("alone", self.subject.candidate.commit, {})
        if any(case.is_red for case in cases):
            self._can_narrow = False
        return self._can_narrow is False

    def _hit_probe(self, run: GateRun) -> bool:
        return PROBE_MESSAGE in self.subject.runner.text(run.log)

    async def _run(self, name: str, commit: str, files: FileEntries) -> tuple[GateRun, list[Case]]:
        """Run the evidence by itself if that works, and otherwise with all the gate's tests."""
        if self._can_narrow is not False:
            others, tests = await blocking(getattr, self, "_other_modules"), self.evidence.names
            run, cases = await self._run_gate(name, commit, files | others, tests)
            ran_everything = not (others or all(tests)) or run.exit_code is None
            if cases or self._can_narrow or ran_everything or self._hit_probe(run):
                if cases:
                    self._can_narrow = True
                self._was_narrowed = not ran_everything
                return run, cases
            self._can_narrow = False
        self._was_narrowed = False
        return await self._run_gate(name, commit, files, [])

    async def _run_gate(
        self, name: str, start: str, files: FileEntries, tests: list[str]
    ) -> tuple[GateRun, list[Case]]:
        subject, budget, evidence = self.subject, self.budget, self.evidence
        if budget.seconds_left <= 0:
            raise OutOfTime
        budget.runs += 1
        commit = await blocking(subject.trees.commit_with, start, files) if files else start
        trial = Trial(tests=tests, timeout_s=min(30 + 3 * evidence.seconds, budget.seconds_left))
        outcome = await subject.runner.gates(f"{name}-{budget.runs}", commit, [evidence.gate], trial=trial)
        run = outcome.runs[0]
        budget.seconds_left -= run.seconds
        return run, evidence.among(subject.runner.inventory(run))

    @cached_property
    def _other_modules(self) -> FileEntries:
        """Entries that remove the test files with no evidence.

        That works with any runner that searches for tests.
        """
        trees = self.subject.trees
        changed = {change.path: trees.new_text(change.path) for change in trees.tests if change.new}
        names = [name for name in self.evidence.names[:200] if name]
        if not changed or not all(any(is_in(name, *each) for each in changed.items()) for name in names):
            return {}
        needed = " ".join([typed(self.evidence.gate.run), *filter(_may_import, _lines(changed))])
        return {
            path: None
            for path in trees.test_modules
            if language_of(path) not in (None, GO, JAVA, RUST)  # these compile their tests together
            and path not in changed
            and PurePosixPath(path).stem not in needed
        }


def _lines(texts: dict[str, str]) -> list[str]:
    return [line for text in texts.values() for line in text.splitlines()]


def _may_import(line: str) -> bool:
    return any(word in line for word in ("import", "from", "require", "extends", "include"))
