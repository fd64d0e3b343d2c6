"""Decides, command by command, what CI adds to the detected settings.

| CI runs                          | the settings get                                   |
|----------------------------------|----------------------------------------------------|
| Tests that a detected gate runs  | That gate, with CI's variables                     |
| Other tests                      | CI's arguments on a detected gate, or another gate |
| A build before the tests         | The build at the start of the test gate            |
| A lint, format or type check     | A gate                                             |
| An install                       | More `setup`, if a check of the same job is used   |
| Anything else                    | Nothing. The step is listed with the reason.       |
"""

import posixpath
import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

from crewline.crew.detect import Detected
from crewline.crew.detect.ci.gates import Addition, GateSet
from crewline.crew.detect.ci.hazards import hazard
from crewline.crew.detect.ci.installs import is_install, more_setup, unknown_option, will_be_installed
from crewline.crew.detect.ci.scripts import Script, script_of, with_shell
from crewline.crew.detect.ci.shell import ShellCommand, is_inside
from crewline.crew.detect.ci.steps import NEEDS_SERVICE, CiStep
from crewline.crew.detect.ci.tools import BUILD, EXTENSIBLE_RUNNERS, TEST, ToolUse, kind_of_script, use_of
from crewline.crew.detect.ci.uses import MAX_SCRIPT_DEPTH, runs_test_file, uses_in
from crewline.crew.detect.ci.variables import project_variables
from crewline.crew.detect.findings import in_folder
from crewline.model.base import Command
from crewline.model.settings import Gate
from crewline.model.text import headline, typed

_REWRITES_FILES = re.compile(
    r" --(fix|write|update-?[sS]napshots?|snapshot-update|test-update-snapshots)( |$)"
    r"|\b(jest|vitest|ava|playwright)\b.* (-u|--update)( |$)"
)
_GOFMT_CHECK = 'test -z "$(gofmt -l .)"'
"""gofmt exits with 0 whatever it finds, so each project wraps it in its own way. This replaces them all."""
_FIX_COMMANDS = {"cargo fmt": "cargo fmt --all", "ruff format": "ruff format .", "gofmt": "gofmt -w ."}


@dataclass
class _CiJob:
    """The installs and builds of the job being read. What becomes of them depends on its later commands."""

    installs: list[tuple[CiStep, ShellCommand]] = field(default_factory=list)
    builds: list[tuple[CiStep, ShellCommand]] = field(default_factory=list)
    builds_before_tests: int = 0
    """How many of `builds` prepare for a check. The later ones become gates of their own."""
    has_gate: bool = False
    """A gate runs at least one of the job's checks."""


class CiPlan:
    """Takes CI's jobs one by one, and collects the gates, the set-up commands and the steps left out."""

    def __init__(self, root: Path, detected: Detected) -> None:
        self._root = root
        self._setup = detected.setup or ""
        self._job = _CiJob()
        self.gates = GateSet(root, detected.gates)
        self.setup_additions: list[Addition] = []
        self.outside_package: set[str] = set()
        """If `root` is a package: the places of the steps that run above it or in its siblings."""
        self.left_out: dict[tuple[str, int, str], str] = {}
        """Each command that is left out, by file, line and reason."""

    def add_job(self, job: list[tuple[CiStep, ShellCommand]]) -> None:
        self._job = _CiJob()
        for step, command in job:
            self._consider(replace(step, script=str(command)), command)
        for step, command in self._job.builds[self._job.builds_before_tests :]:
            uses = uses_in(self._root, command, is_test=False) | {ToolUse(BUILD, str(command), command.dir)}
            if not uses <= self.gates.gate_by_use.keys():
                self._add_gate(step, command, BUILD, uses)
        for step, command in self._job.installs:
            if not self._job.has_gate:
                self.leave_out(step, command, "no gate comes from its job")
            elif step.varies:
                self.leave_out(step, command, "it differs between the jobs of a matrix")
            elif more := more_setup(self._root, command, self._setup):
                self._setup += f" && {more}"
                self.setup_additions.append(Addition(step.place, more))

    def leave_out(self, step: CiStep, command: ShellCommand | str, reason: str) -> None:
        shown = headline(str(command), 60)
        if str(command) not in step.script:  # it is in a script that the step starts
            shown += f", in {headline(step.script, 40)}"
        self.left_out.setdefault((step.file, step.line, reason), shown)

    def _consider(self, step: CiStep, given: ShellCommand, depth: int = 0) -> None:
        """Handles one command. `depth` counts the scripts between the CI step and the command."""
        command = given.bare()
        if command.dir.startswith("..") and not (self._root / ".git").exists():
            self.outside_package.add(step.place)
        elif not is_inside(self._root, command.dir) or not (self._root / command.dir).is_dir():
            self.leave_out(step, given, "its folder is not in this project")
        elif not is_install(command) or not command.is_plain or re.search(r" (-g|--global)\b", str(command)):
            self._consider_check(step, given, depth)
        elif option := unknown_option(command):
            self.leave_out(step, given, f"crewline does not know its option {option}")
        elif reason := hazard(self._root, command, only_shipping=True):
            self.leave_out(step, given, reason)
        else:
            self._job.installs.append((step, command))

    def _consider_check(self, step: CiStep, given: ShellCommand, depth: int) -> None:
        command = with_shell(self._root, given.bare())
        script = script_of(self._root, command)
        if script and script.is_runner and depth < MAX_SCRIPT_DEPTH:
            self._take_apart(step, script, depth)
        elif reason := hazard(self._root, given):
            self.leave_out(step, given, reason)
        elif re.search(r"\bgofmt( -s)? -[ld]\b", str(command)):
            use = ToolUse("format", "gofmt", command.dir)
            if use not in self.gates.gate_by_use:
                self._add_gate(step, replace(command, typed=(_GOFMT_CHECK,)), "format", {use}, "gofmt")
        elif not command.is_plain and re.search(r"\$\{?\w", str(command)):
            self.leave_out(step, given, "it needs a value that only CI has")
        elif not command.is_plain:
            self.leave_out(step, given, "it uses shell syntax, such as a pipe or an `if`")
        elif script:
            self._consider_script(step, given, command, script, depth)
        else:
            self._consider_tool(step, command)

    def _consider_script(
        self, step: CiStep, given: ShellCommand, command: ShellCommand, script: Script, depth: int
    ) -> None:
        """A script becomes one gate if it can. Otherwise its commands are considered one by one."""
        kind = kind_of_script(script.name)
        if kind == BUILD:
            self._job.builds.append((step, command))
            return
        uses = uses_in(self._root, command, is_test=kind == TEST)
        tests = [use for use in uses if use.kind == TEST]
        covering_gates = [self.gates.gate_covering(use) for use in uses if use.kind != BUILD]
        is_unfit_as_gate = (
            not kind
            or any(covering_gates)  # a part of it would run twice
            or any(use.tool in EXTENSIBLE_RUNNERS for use in tests)  # better appended to a detected gate
            or any(_REWRITES_FILES.search(str(each)) for each in script.commands)
        )
        if step.services and tests:
            self.leave_out(step, given, f"{NEEDS_SERVICE} {', '.join(step.services)}")
        elif covering_gates and all(covering_gates):
            for use in uses:
                self._mark_covered(step, command, use)
        elif is_unfit_as_gate and depth < MAX_SCRIPT_DEPTH:
            self._take_apart(step, script, depth, is_test=kind == TEST)
        elif kind:
            self._add_gate(step, command, kind, uses, script.name)

    def _take_apart(self, step: CiStep, script: Script, depth: int, is_test: bool = False) -> None:
        for command in script.commands:
            if (
                is_test
                and command.is_plain
                and runs_test_file(command)
                and not use_of(self._root, command.bare())
            ):
                use = ToolUse(TEST, str(command.bare()), command.dir)
                if use not in self.gates.gate_by_use:
                    self._add_gate(step, command, TEST, {use})
            else:
                self._consider(step, command, depth + 1)

    def _consider_tool(self, step: CiStep, command: ShellCommand) -> None:
        use = use_of(self._root, command)
        if use is None:
            self.leave_out(step, command, "crewline does not know it as a test or a check")
        elif _REWRITES_FILES.search(str(command)):
            self.leave_out(step, command, "it rewrites files")
        elif re.match(r"cargo .* (--target[ =]|-Z)", str(command)):
            self.leave_out(step, command, "it needs another toolchain")
        elif use.kind == BUILD:
            if use.tool == "tsc":  # `cargo test` and `go test` build for themselves
                self._job.builds.append((step, command))
        elif use.kind == TEST and step.services:
            self.leave_out(step, command, f"{NEEDS_SERVICE} {', '.join(step.services)}")
        elif self.gates.gate_covering(use):
            self._mark_covered(step, command, use)
        elif use.tool in EXTENSIBLE_RUNNERS and (runner := self.gates.detected_runner(use)):
            if gate := self.gates.with_ci_arguments(step, use, *runner):
                self._store_gate(step, command, gate)
        else:
            self._add_gate(step, command, use.kind, {use}, use.tool.split()[-1])

    def _mark_covered(self, step: CiStep, command: ShellCommand, use: ToolUse) -> None:
        """Records that a gate runs this already. A detected test gate gets the job's builds and variables."""
        name = self.gates.gate_covering(use)
        if not name:
            return
        self._job.has_gate = True
        if use.kind == TEST:
            self._job.builds_before_tests = len(self._job.builds)
        if name not in self.gates.detected:
            return
        self.gates.covered_steps[step.file, step.line].add(name)
        if use.kind != TEST or use.flags:
            return
        is_first = self.gates.record_suite_run(name, step, use)
        # A later job's variables are for a special case, so only the first job's are used.
        has_variables = is_first and project_variables(command.env)
        if name not in self.gates.from_ci and (self._job.builds or has_variables):
            self._store_gate(step, command, self.gates.detected[name])

    def _add_gate(
        self, step: CiStep, command: ShellCommand, kind: str, uses: set[ToolUse], label: str = ""
    ) -> None:
        """Makes a gate of CI's own command. `label` goes into its name if `kind` alone is in use."""
        run, program = str(command), command.words[0].split()[0]
        installs = [self._setup, *(str(install) for _, install in self._job.installs)]
        if not will_be_installed(self._root, program, command.dir, installs):
            if program not in ("pnpm", "yarn") or not shutil.which("corepack"):
                self.leave_out(step, command, f"{program} is not installed")
                return
            run = f"corepack {run}"
        name, detected = self.gates.assign_name(uses, kind, label), self.gates.detected
        fix: Command | None = next(
            (_FIX_COMMANDS[use.tool] for use in uses if use.tool in _FIX_COMMANDS), None
        )
        if name in detected:
            fix = fix or detected[name].fix
        paths = next((each.paths for each in detected.values() if each.dir == command.dir), [])
        gate = Gate(name=name, run=run, fix=fix, dir=command.dir, paths=paths)
        if gate.is_test != (kind == TEST):  # its name or command suggests the wrong kind
            gate = gate.model_copy(update={"tests": kind == TEST})
        self._store_gate(step, command, gate)

    def _store_gate(self, step: CiStep, command: ShellCommand, gate: Gate) -> None:
        """Stores the gate, with the job's builds and the command's variables in front of its `run`."""
        run = typed(gate.run)
        # A build belongs in the gate: `setup` does not run again when only the code changes.
        needed = self._job.builds if gate.is_test or gate.name.startswith("types") else []
        self._job.builds_before_tests = max(self._job.builds_before_tests, len(needed))
        builds = [in_folder(posixpath.relpath(each.dir, gate.dir or "."), str(each)) for _, each in needed]
        builds = [each for each in dict.fromkeys(builds) if each not in run]
        if "corepack " in self._setup:
            builds = [re.sub(r"\b(pnpm|yarn) ", r"corepack \1 ", each, count=1) for each in builds]
        run = " && ".join([*builds, " ".join([*project_variables(command.env), run])])
        self._job.has_gate = True
        self.gates.from_ci[gate.name] = Addition(step.place, gate.model_copy(update={"run": run}))
