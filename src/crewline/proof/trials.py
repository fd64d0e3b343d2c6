"""Runs one gate's evidence on other versions of the code, with as few other tests as possible."""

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
from crewline.proof.trees import Files


class OutOfTime(Exception):
    """The limit `mutants_s` is used up."""


class Reaction(Enum):
    """How the evidence took a version of the code."""

    PASSES = auto()
    FAILS = auto()
    """On an assertion."""
    CRASHES = auto()
    UNKNOWN = auto()
    """The code did not build, the run timed out, or the runner does not say."""


@dataclass
class Clock:
    """It counts the recorded times of the runs, so that a resumed proof stops where the first one did."""

    seconds_left: float
    runs: int = 0


@dataclass
class Trials:
    subject: Subject
    evidence: GateEvidence
    clock: Clock
    _narrows: bool | None = None
    """Whether the evidence runs without the other tests. None until that has been seen."""
    _was_narrowed: bool = False
    _stands_alone: bool = False
    """The evidence need not be tried without the other tests again."""
    noticed: set[str] = field(default_factory=set)
    """The tests that were red on some version of the new code."""
    passed: dict[str, set[str]] = field(default_factory=dict)
    """Those that passed in the last trial of each name."""

    async def failing_again(self) -> list[Case] | None:
        """On the old code. None if the run came to no result."""
        run, cases = await self._run("old-code", self.evidence.old_commit, {})
        return [case for case in cases if case.is_red] if cases or run.green else None

    async def reaction_to(self, files: Files, name: str) -> Reaction:
        run, cases = await self._run(name, self.subject.candidate.commit, files)
        if not any(case.is_red for case in cases):
            self._stands_alone = self._stands_alone or self.evidence.is_all_in(cases)
        elif not self._says_probe(run) and await self._fails_alone():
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
        if any(case.trouble for case in cases) or (run.exit_code and self._says_probe(run)):
            return Reaction.CRASHES
        return Reaction.PASSES if run.green or has_passed else Reaction.UNKNOWN

    async def _fails_alone(self) -> bool:
        """A test that needs what another one leaves behind fails without it, whatever the code does."""
        if self._stands_alone or not self._was_narrowed:
            return False
        self._stands_alone = True
        _, cases = await self._run("alone", self.subject.candidate.commit, {})
        if any(case.is_red for case in cases):
            self._narrows = False
        return self._narrows is False

    def _says_probe(self, run: GateRun) -> bool:
        return PROBE_MESSAGE in self.subject.runner.text(run.log)

    async def _run(self, name: str, commit: str, files: Files) -> tuple[GateRun, list[Case]]:
        if self._narrows is not False:
            others, tests = await blocking(getattr, self, "_other_modules"), self.evidence.names
            run, cases = await self._run_gate(name, commit, files | others, tests)
            is_whole = not (others or all(tests)) or run.exit_code is None
            if cases or self._narrows or is_whole or self._says_probe(run):
                self._narrows = self._narrows or bool(cases) or None
                self._was_narrowed = not is_whole
                return run, cases
            self._narrows = False
        self._was_narrowed = False
        return await self._run_gate(name, commit, files, [])

    async def _run_gate(
        self, name: str, start: str, files: Files, tests: list[str]
    ) -> tuple[GateRun, list[Case]]:
        subject, clock, evidence = self.subject, self.clock, self.evidence
        if clock.seconds_left <= 0:
            raise OutOfTime
        clock.runs += 1
        commit = await blocking(subject.trees.commit_with, start, files) if files else start
        trial = Trial(tests=tests, timeout_s=min(30 + 3 * evidence.seconds, clock.seconds_left))
        outcome = await subject.runner.gates(f"{name}-{clock.runs}", commit, [evidence.gate], trial=trial)
        run = outcome.runs[0]
        clock.seconds_left -= run.seconds
        return run, evidence.among(subject.runner.inventory(run))

    @cached_property
    def _other_modules(self) -> Files:
        """Leaving their files out works with every runner that looks for its tests."""
        trees, commit = self.subject.trees, self.subject.candidate.commit
        changed = {change.path: trees.text(change.path, commit) for change in trees.tests if change.new}
        names = [name for name in self.evidence.names[:200] if name]
        if not changed or not all(any(is_in(name, *each) for each in changed.items()) for name in names):
            return {}
        needed = " ".join([typed(self.evidence.gate.run), *filter(_names_a_file, _lines(changed))])
        return {
            path: None
            for path in trees.test_modules
            if language_of(path) not in (None, GO, JAVA, RUST)  # these compile their tests together
            and path not in changed
            and PurePosixPath(path).stem not in needed
        }


def _lines(texts: dict[str, str]) -> list[str]:
    return [line for text in texts.values() for line in text.splitlines()]


def _names_a_file(line: str) -> bool:
    return any(word in line for word in ("import", "from", "require", "extends", "include"))
