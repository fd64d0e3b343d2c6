"""Tests the settings that `init` detected, one command at a time, and keeps those that work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from textwrap import indent

from crewline.crew.detect import Detected, detect
from crewline.crew.detect.ci import FromCi, read_ci
from crewline.crew.detect.ci.gates import Addition
from crewline.crew.detect.ci.shell import commands_in
from crewline.crew.detect.shipping import without_shipping
from crewline.crew.detect.test_folders import untested_folders
from crewline.crew.packages import settings_from_top
from crewline.crew.settings import merge
from crewline.model.inventory import Inventory, steady, title_of
from crewline.model.jobs import GateRun
from crewline.model.settings import Gate, Settings
from crewline.model.text import last_lines, some, typed
from crewline.process.clock import running_time
from crewline.runs.project import Project
from crewline.setup.trials import remember_green, try_gates


@dataclass(frozen=True)
class TestedSettings:
    """Settings, with the result of running each of their gates."""

    found: Detected
    runs: dict[str, GateRun] = field(default_factory=dict)
    setup_failed: bool = False
    optional: frozenset[str] = frozenset()
    """The names of test gates that were found only in CI's files."""

    @cached_property
    def red(self) -> list[Gate]:
        return [
            gate for gate in self.found.gates if gate.name in self.runs and not self.runs[gate.name].green
        ]

    @property
    def commented_out(self) -> set[str]:
        """The failing gates to comment out. A failing test gate stays, unless it is an extra one from CI."""
        has_other_tests = any(gate.is_test and gate.name not in self.optional for gate in self.found.gates)
        has_other_tests |= any(gate.is_test and gate not in self.red for gate in self.found.gates)
        return {
            gate.name
            for gate in self.red
            if not gate.is_test or (has_other_tests and gate.name in self.optional)
        }

    @property
    def green_tests(self) -> list[Gate]:
        return [
            gate
            for gate in self.found.gates
            if gate.is_test and gate.name in self.runs and gate not in self.red
        ]

    @property
    def red_tests(self) -> list[str]:
        return [gate.name for gate in self.red if gate.name not in self.commented_out]

    @property
    def has_passing_tests(self) -> bool:
        return not (self.setup_failed or self.red_tests) and any(gate.is_test for gate in self.found.gates)


class SettingsTester:
    """Runs candidate settings in a workspace. Results are cached, so no gate runs twice with one `setup`."""

    def __init__(self, project: Project, home: Path, own: Settings, say: Callable[[str], None]) -> None:
        self._project, self._home, self._user_settings, self._say = project.local(), home, own, say
        self._runs: dict[tuple[str | None, str], GateRun] = {}
        self._setups: dict[str | None, bool] = {None: True}

    def best_settings(self, detected: Detected, ci: FromCi) -> TestedSettings:
        """Test the settings with coverage, and fall back to settings without it."""
        tried = self._with_ci(detected, ci)
        coverage_gates = [gate for gate in tried.found.gates if "CREWLINE_COVERAGE" in typed(gate.run)]
        runs = [tried.runs.get(gate.name) for gate in coverage_gates if gate.name not in tried.commented_out]
        if all(ran and ran.green and ran.coverage for ran in runs):
            return tried
        self._say("The tests did not work with coverage turned on. Trying without coverage…")
        plain = without_shipping(self._home, detect(self._home))
        return self._with_ci(plain, read_ci(self._home, plain))

    def _with_ci(self, detected: Detected, ci: FromCi) -> TestedSettings:
        """Test the settings with what CI's files add, and drop the additions that make them worse."""
        names = {gate.name for gate in detected.gates}
        installs = [each for each in ci.taken if isinstance(each.what, str)]
        changes = {each.what.name: each for each in ci.taken if isinstance(each.what, Gate)}
        optional = frozenset(changes.keys() - names)

        def attempt(without: list[Addition]) -> TestedSettings:
            tried = self.run(ci.added_to(detected, without), optional)
            if failed := [changes[gate.name] for gate in tried.red if gate.name in names & changes.keys()]:
                self._say(f"Trying without the commands taken from {_ci_lines(failed)}…")
                simpler = self.run(ci.added_to(detected, [*without, *failed]), optional)
                # A gate that fails either way keeps CI's command, which is the one to fix.
                harmful = [changes[gate.name] for gate in tried.red if simpler.runs[gate.name].green]
                if harmful:
                    self._say(f"Left out a CI step, as the gate passes only without it: {_ci_lines(harmful)}")
                tried = self.run(ci.added_to(detected, [*without, *harmful]), optional)
            return tried

        def failures(tried: TestedSettings) -> tuple[bool, int]:
            return tried.setup_failed, sum(gate.name in names for gate in tried.red)

        tried = attempt([])
        if installs and any(failures(tried)):
            self._say(f"Trying without the setup commands taken from {_ci_lines(installs)}…")
            if failures(simpler := attempt(installs)) < failures(tried):
                self._say(f"Left out a CI step, as fewer commands fail without it: {_ci_lines(installs)}")
                return simpler
        return tried

    def run(self, found: Detected, optional: frozenset[str] = frozenset()) -> TestedSettings:
        if found.setup not in self._setups:
            self._setups[found.setup] = self._run_step("setup", found, []) is None
        if not self._setups[found.setup]:
            return TestedSettings(found, setup_failed=True)
        runs = {}
        for gate in found.gates:
            key = (found.setup, gate.model_dump_json())
            if key not in self._runs and (ran := self._run_step(gate.name, found, [gate])):
                self._runs[key] = ran
            runs[gate.name] = self._runs[key]
        return TestedSettings(found, runs, optional=optional)

    def lost_tests(self, own: TestedSettings, proposed: TestedSettings) -> str:
        """Describe the tests that passed with `own` but that `proposed` does not run, if any."""
        before, after = self._passed(own), self._passed(proposed)
        if len(after) < len(before):
            return f"{len(before)} passed before, and {len(after)} with it"
        titles = {steady(title_of(name)) for name in after}
        gone = [each for each in before if each and steady(title_of(each)) not in titles]
        if gone and all(after):  # without every test's name, only the counts can be compared
            return some(gone)
        if not own.green_tests:
            return ""
        if not any(
            call.typed for gate in proposed.green_tests for call in commands_in(typed(gate.run), ".", {})
        ):
            return "its test gates run nothing"
        untested_before = untested_folders(self._home, own.green_tests)
        untested_after = untested_folders(self._home, proposed.green_tests)
        newly_untested = [
            each
            for each in untested_after
            if not any(Path(each).is_relative_to(folder) for folder in untested_before)
        ]
        return some(newly_untested) if newly_untested else ""

    def _passed(self, tried: TestedSettings) -> list[str]:
        stored = filter(None, (tried.runs[gate.name].inventory for gate in tried.green_tests))
        each = (Inventory.model_validate_json(self._project.journal.get(blob)) for blob in stored)
        return [name for tests in each for name in tests.passed]

    def remember(self, tried: TestedSettings) -> None:
        if tried.runs and not tried.red_tests:
            green = [gate for gate in tried.found.gates if gate not in tried.red]
            runs = [tried.runs[gate.name] for gate in green]
            remember_green(self._project, self._settings(tried.found, green), runs)

    def _run_step(self, name: str, found: Detected, gates: list[Gate]) -> GateRun | None:
        """Run and report one gate. With no gate, run only `setup`, and return a result only if it failed."""
        self._say(f"  {name}…")
        began = running_time()
        ran = next(iter(try_gates(self._project, self._settings(found, gates)).runs), None)
        self._say(f"  {name} {ran.verdict if ran else 'passed'} ({running_time() - began:.1f} s)")
        if ran and not ran.green:
            self._say(indent(last_lines(ran.tail, 10), "    "))
        elif ran:
            self._report_on_tests(ran)
        return ran

    def _report_on_tests(self, ran: GateRun) -> None:
        tests = ran.inventory and Inventory.model_validate_json(self._project.journal.get(ran.inventory))
        if skipped := tests and tests.about_skipped():
            self._say(f"    {skipped}")
            self._say(
                "    Skipped tests check nothing. If they need a build step or a package, add it to `setup`."
            )
        if ran.coverage:
            self._say(
                "    This gate measures coverage, so reviewers will see changed lines that no test runs."
            )

    def _settings(self, found: Detected, gates: list[Gate]) -> Settings:
        """The settings as a run would load them."""
        stated = Settings(setup=found.setup, gates=gates) if found.setup else Settings(gates=gates)
        package = package_of(self._project, self._home)
        return merge(
            [
                self._user_settings,
                settings_from_top(stated, package, self._user_settings) if package else stated,
            ]
        )


def package_of(project: Project, home: Path) -> str:
    return "/".join(home.relative_to(project.repo.root).parts)


def _ci_lines(taken: list[Addition]) -> str:
    return ", ".join(dict.fromkeys(each.place for each in taken))
