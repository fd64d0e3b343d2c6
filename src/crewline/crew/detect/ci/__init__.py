"""Adds what the project's CI runs to the detected settings, and lists the CI steps that it leaves out.

A CI file is read into steps (`github`, `gitlab`), and each step is split into shell commands (`shell`).
`plan` then decides what becomes of each command. Only `init` reads CI. A run with no settings does not.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from crewline.crew.detect import NO_TESTS_NOTE, Detected
from crewline.crew.detect.ci import github, gitlab
from crewline.crew.detect.ci.gates import Addition
from crewline.crew.detect.ci.plan import CiPlan
from crewline.crew.detect.ci.shell import ShellCommand, commands_in
from crewline.crew.detect.ci.steps import NEEDS_SERVICE, CiStep
from crewline.model.errors import BadInput
from crewline.model.settings import Gate
from crewline.model.text import plain, some, typed

_STARTS_CONTAINER = re.compile(r"\bdocker(?:[ -]compose.* up| run -d)\b")

_UNSUPPORTED_CI_FILES = (
    ".circleci/config.yml",
    ".travis.yml",
    "Jenkinsfile",
    "azure-pipelines.yml",
    "bitbucket-pipelines.yml",
    ".drone.yml",
    ".woodpecker.yml",
    ".woodpecker",
    ".buildkite",
    "appveyor.yml",
    ".appveyor.yml",
    ".cirrus.yml",
)


@dataclass(frozen=True)
class FromCi:
    """What a project's CI adds to the detected settings."""

    taken: list[Addition]
    notes: list[str]
    services: list[str]
    """The steps that need or start a service, such as a database, each with its file and line."""

    def added_to(self, detected: Detected, without: Collection[Addition] = ()) -> Detected:
        """The detected settings plus CI's additions, except `without`. Test gates come last."""
        parts = [each.what for each in self.taken if each not in without]
        setup = [detected.setup, *(part for part in parts if isinstance(part, str))]
        gates = {gate.name: gate for gate in [*detected.gates, *parts] if isinstance(gate, Gate)}
        ordered = sorted(gates.values(), key=lambda gate: gate.is_test)
        has_tests = any(gate.is_test for gate in ordered)
        notes = [note for note in detected.notes if not (has_tests and note == NO_TESTS_NOTE)]
        joined = " && ".join(filter(None, setup)) or None
        return replace(detected, setup=joined, gates=ordered, notes=[*notes, *self.notes])


def read_ci(root: Path, detected: Detected) -> FromCi:
    """Reads the CI files of the repository that contains `root`, which may be one of its packages."""
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    notes = [
        f"CI: {name} is not read, since crewline does not know its format. Compare it with the gates."
        for name in _UNSUPPORTED_CI_FILES
        if (top / name).exists()
    ]
    plan = CiPlan(root, detected)
    for file, read_steps in _ci_files(top):
        try:
            for _, job in groupby(list(read_steps(top, file)), key=lambda step: step.job):
                plan.add_job(list(_commands_of(plan, list(job), root.relative_to(top).as_posix())))
        except BadInput as error:
            notes.append(f"CI: {file} is not read: {error}")
    plan.gates.narrow_to_ci_folders()
    taken = [*plan.setup_additions, *plan.gates.from_ci.values()]
    notes += [_describe(addition, detected) for addition in taken]
    if plan.gates.covered_steps:
        notes.append("CI steps that a gate already runs:")
    for (file, line), gates in sorted(plan.gates.covered_steps.items()):
        notes.append(f"  {file}:{line}: {', '.join(sorted(gates))}")
    if plan.left_out:
        notes.append("CI steps that are left out (add one to `setup` or `gates` if you need it):")
    services = []
    for (file, line, reason), command in sorted(plan.left_out.items()):
        entry = f"{file}:{line}: {command} ({reason})"
        notes.append(f"  {entry}")
        if reason.startswith(NEEDS_SERVICE) or _STARTS_CONTAINER.search(command):
            services.append(entry)
    if plan.outside_package:
        notes.append(
            f"CI steps that run outside this package are left out: {some(sorted(plan.outside_package))}"
        )
    return FromCi(taken, [plain(note) for note in notes], services)


def _describe(addition: Addition, detected: Detected) -> str:
    if isinstance(addition.what, str):
        return f"setup: {addition.what} (from {addition.place})"
    gate = addition.what
    folder = f" in {gate.dir}" if gate.dir not in (None, ".") else ""
    note = f"gate {gate.name}: {typed(gate.run)}{folder} (from {addition.place})"
    replaces = any(gate.name == each.name for each in detected.gates)
    return f"{note}, in place of the one above" if replaces else note


def _ci_files(top: Path) -> list[tuple[str, Callable[[Path, str], Iterator[CiStep]]]]:
    """Each supported CI file, with the function that reads its steps."""
    workflows = sorted(file for folder in github.FOLDERS for file in (top / folder).glob("*.y*ml"))
    listed = [(file.relative_to(top).as_posix(), github.steps) for file in workflows]
    return [*listed, *([(gitlab.FILE, gitlab.steps)] if (top / gitlab.FILE).is_file() else [])]


def _commands_of(plan: CiPlan, job: list[CiStep], package: str) -> Iterator[tuple[CiStep, ShellCommand]]:
    """The shell commands of a job, with their folders relative to `package`."""
    last: ShellCommand | None = None
    for step in job:
        if step.obstacle:
            plan.leave_out(step, step.script.strip(), step.obstacle)
            continue
        # GitLab runs all of a job's lines in one shell.
        shared = last if step.job.startswith(gitlab.FILE) else None
        for command in commands_in(
            step.script, shared.dir if shared else step.dir, shared.env if shared else step.env
        ):
            if not command.typed:
                last = command
                continue
            folder = command.dir if command.dir.startswith("/") else posixpath.relpath(command.dir, package)
            yield replace(step, line=step.line + command.line), replace(command, dir=folder)
