"""Tracks which gate runs which tool while CI is read, so that no check runs twice."""

import re
import shlex
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from crewline.crew.detect.ci.overlap import includes, narrows, only_widens, paths_beyond, search_folders
from crewline.crew.detect.ci.shell import commands_in
from crewline.crew.detect.ci.steps import CiStep
from crewline.crew.detect.ci.tools import ARGUMENT_SENSITIVE, TEST, ToolUse
from crewline.crew.detect.ci.uses import uses_in
from crewline.crew.detect.test_folders import untested_folders
from crewline.model.settings import Gate
from crewline.model.text import typed


@dataclass(frozen=True)
class Addition:
    """Something that CI adds to the settings."""

    place: str
    """The CI file and line that it comes from."""
    what: str | Gate
    """A command for `setup`, or a gate. A gate with the name of a detected gate replaces that gate."""


class _SuiteRun(NamedTuple):
    """A CI step that runs a detected gate's tests."""

    place: str
    paths: tuple[str, ...]
    """The test paths that the step names. Empty for the whole suite."""


class GateSet:
    """The gates detected from the manifests, and those that CI adds or changes."""

    def __init__(self, root: Path, detected: list[Gate]) -> None:
        self._root = root
        self.detected = {gate.name: gate for gate in detected}
        self.from_ci: dict[str, Addition] = {}
        self.gate_by_use: dict[ToolUse, str] = {}
        self.covered_steps: dict[tuple[str, int], set[str]] = defaultdict(set)
        """For a CI step's file and line, the detected gates that already run the step."""
        self._suite_runs: dict[str, list[_SuiteRun]] = {}
        for gate in detected:
            for command in commands_in(typed(gate.run), gate.dir or ".", {}):
                if command.typed:
                    self.gate_by_use |= dict.fromkeys(uses_in(root, command, gate.is_test), gate.name)

    def gate_covering(self, use: ToolUse) -> str | None:
        """The name of a gate that already checks everything that `use` checks."""
        wider = (name for known, name in self.gate_by_use.items() if includes(self._root, known, use))
        return self.gate_by_use.get(use) or next(wider, None)

    def detected_runner(self, use: ToolUse) -> tuple[ToolUse, Gate] | None:
        """A detected gate whose own command starts the same runner, so that arguments can be appended."""
        for known, name in self.gate_by_use.items():
            gate = self.detected.get(name)
            if gate and (known.tool, known.dir) == (use.tool, use.dir) and use.tool in typed(gate.run):
                return known, gate
        return None

    def with_ci_arguments(self, step: CiStep, use: ToolUse, known: ToolUse, gate: Gate) -> Gate | None:
        """The gate for a CI step that starts a detected gate's runner with other flags or paths.

        `known` is how the detected `gate` uses the runner. The result is that gate with CI's arguments, or a
        second gate if both commands are needed. It is None if the detected gate is enough as it is.
        """
        has_ci_arguments = any(each != known for each in self._uses_of(gate.name))
        if narrows(use) and (has_ci_arguments or gate.name in self._suite_runs):
            self._keep_whole_suite(gate.name)
            self.covered_steps[step.file, step.line].add(gate.name)
            return None
        paths = paths_beyond(self._root, known, use)
        if has_ci_arguments or not (narrows(use) or only_widens(use)):
            name = self._free_name(TEST, " ".join([*use.flags, *paths]))
            gate = gate.model_copy(update={"name": name, "tests": True})
        elif paths:
            # Naming a path turns off the runner's default folders, so they are named too.
            paths = [*search_folders(self._root, known), *paths]
        elif gate.name not in self._suite_runs:
            paths = list(use.paths)
        arguments = " ".join([*use.flags, *(shlex.quote(path) for path in paths if path not in known.paths)])
        if use.tool == "go test":  # its flags go before the packages
            run = typed(gate.run).replace("go test", f"go test {arguments}", 1)
        else:
            run = f"{typed(gate.run)} {arguments}"
        self.gate_by_use[use] = gate.name
        return gate.model_copy(update={"run": run})

    def record_suite_run(self, name: str, step: CiStep, use: ToolUse) -> bool:
        """Records that a step runs a detected gate's tests with no selecting flag. True the first time."""
        if any(map(narrows, self._uses_of(name))):
            self._keep_whole_suite(name)
        runs = self._suite_runs.setdefault(name, [])
        runs.append(_SuiteRun(step.place, use.paths))
        return len(runs) == 1

    def assign_name(self, uses: set[ToolUse], kind: str, label: str) -> str:
        """Names the gate for a CI command. It gets a detected gate's name if it should replace that gate."""
        name = self._narrower_test_gate(uses) or self._guessed_gate(uses) or self._free_name(kind, label)
        if name in self.detected:
            self._forget(self._uses_of(name))
        for use in uses:
            self.gate_by_use.setdefault(use, name)
        return name

    def narrow_to_ci_folders(self) -> None:
        """If CI always names pytest's folders, and so leaves other tests out, the gate names them too."""
        for name, runs in self._suite_runs.items():
            uses = self._uses_of(name)
            if len(uses) != 1 or uses[0].paths or not all(run.paths for run in runs):
                continue
            gate = self.from_ci[name].what if name in self.from_ci else self.detected[name]
            folders = shlex.join(sorted({path for run in runs for path in run.paths}))
            if not isinstance(gate, Gate) or "pytest" not in typed(gate.run) or "*" in folders:
                continue
            narrower = gate.model_copy(update={"run": f"{typed(gate.run)} {folders}"})
            if untested_folders(self._root, [narrower]) != untested_folders(self._root, [gate]):
                self.from_ci[name] = Addition(runs[0].place, narrower)

    def _uses_of(self, name: str) -> list[ToolUse]:
        return [use for use, gate in self.gate_by_use.items() if gate == name]

    def _forget(self, uses: list[ToolUse]) -> None:
        for use in uses:
            del self.gate_by_use[use]

    def _keep_whole_suite(self, name: str) -> None:
        """Undoes any narrowing of a gate, because CI runs more of the suite than that one part."""
        if parts := [use for use in self._uses_of(name) if narrows(use)]:
            self.from_ci.pop(name, None)
            self._forget(parts)
        self._suite_runs.setdefault(name, []).append(_SuiteRun("", ()))

    def _narrower_test_gate(self, uses: set[ToolUse]) -> str | None:
        """A detected test gate that CI never runs itself, and whose tests are all among `uses`."""
        for name in self.detected:
            own = self._uses_of(name)
            if not own or name in self._suite_runs or name in self.from_ci:
                continue
            # A use that names paths can't replace one that looks everywhere.
            names_paths = all(each.paths for each in own)
            wider = [use for use in uses if use.kind == TEST and (names_paths or not use.paths)]
            if all(any(includes(self._root, use, each) for use in wider) for each in own):
                return name
        return None

    def _guessed_gate(self, uses: set[ToolUse]) -> str | None:
        """A detected gate that runs the same checker, such as mypy, but with guessed arguments."""
        checkers = {(use.tool, use.dir) for use in uses if use.tool in ARGUMENT_SENSITIVE}
        for name in self.detected:
            own = {(use.tool, use.dir) for use in self._uses_of(name)}
            is_run_by_ci = name in self.from_ci or any(name in each for each in self.covered_steps.values())
            if own and own == checkers and not is_run_by_ci:
                return name
        return None

    def _free_name(self, kind: str, label: str) -> str:
        """The first unused name among, for example, `lint`, `lint-eslint`, `lint-eslint-2`."""
        words = [word for word in re.findall(r"[a-z0-9]+", label.lower()) if word != kind]
        longer = "-".join([kind, *words[:4]])
        names = chain((kind, longer), (f"{longer}-{number}" for number in count(2)))
        return next(name for name in names if name not in self.from_ci and name not in self.detected)
