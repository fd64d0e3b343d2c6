"""Adds to the detected settings what the project's CI runs, and names what it leaves out."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from crewline.crew.detect import Detected
from crewline.crew.detect.ci import github, gitlab
from crewline.crew.detect.ci.plan import Plan, Taken
from crewline.crew.detect.ci.shell import Call, calls
from crewline.crew.detect.ci.steps import Step
from crewline.model.errors import BadInput
from crewline.model.settings import Gate
from crewline.model.text import plain, some, typed

_NOT_READ = (
    *(".circleci/config.yml", ".travis.yml", "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml"),
    *(
        ".drone.yml",
        ".woodpecker.yml",
        ".woodpecker",
        ".buildkite",
        "appveyor.yml",
        ".appveyor.yml",
        ".cirrus.yml",
    ),
)


@dataclass(frozen=True)
class FromCi:
    taken: list[Taken]
    notes: list[str]
    services: list[str]
    """The steps by which CI gets a database or the like, each with its place."""

    def added_to(self, detected: Detected, without: Collection[Taken] = ()) -> Detected:
        parts = [each.what for each in self.taken if each not in without]
        setup = [detected.setup, *(part for part in parts if isinstance(part, str))]
        gates = {gate.name: gate for gate in [*detected.gates, *parts] if isinstance(gate, Gate)}
        ordered = sorted(gates.values(), key=lambda gate: gate.is_test)
        has_tests = any(gate.is_test for gate in ordered)
        notes = [note for note in detected.notes if not (has_tests and note.startswith("no tests found"))]
        joined = " && ".join(filter(None, setup)) or None
        return replace(detected, setup=joined, gates=ordered, notes=[*notes, *self.notes])


def read_ci(root: Path, detected: Detected) -> FromCi:
    """`root` may be a package. The CI files are then its repository's."""
    top = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
    notes = [
        f"CI: {name} is not read. Compare it with the gates." for name in _NOT_READ if (top / name).exists()
    ]
    plan = Plan(root, detected)
    for file, reader in _files(top):
        try:
            for _, job in groupby(list(reader(top, file)), key=lambda step: step.job):
                plan.follow(list(_calls(plan, list(job), root.relative_to(top).as_posix())))
        except BadInput as error:
            notes.append(f"CI: {file} is not read: {error}")
    plan.finish()
    taken = [*plan.setup, *plan.gates.values()]
    for each in taken:
        what = (
            f"setup: {each.what}"
            if isinstance(each.what, str)
            else f"gate {each.what.name}: {typed(each.what.run)}{_folder(each.what)}"
        )
        replaces = isinstance(each.what, Gate) and any(each.what.name == gate.name for gate in detected.gates)
        notes.append(f"{what} (from {each.place}){', in place of the one above' * replaces}")
    notes += ["CI's steps that a gate runs already:"] * bool(plan.covered)
    notes += [
        f"  {file}:{line}: {', '.join(sorted(gates))}" for (file, line), gates in sorted(plan.covered.items())
    ]
    notes += ["CI's steps that are left out:"] * bool(plan.left_out)
    notes += [f"  {file}:{line}: {what} ({why})" for (file, line, why), what in sorted(plan.left_out.items())]
    if plan.elsewhere:
        notes.append(f"CI's steps that run outside this package are left out: {some(sorted(plan.elsewhere))}")
    services = [
        f"{file}:{line}: {what} ({why})"
        for (file, line, why), what in sorted(plan.left_out.items())
        if "the service" in why or re.search(r"\bdocker(?:[ -]compose.* up| run -d)\b", what)
    ]
    return FromCi(taken, [plain(note) for note in notes], services)


def _folder(gate: Gate) -> str:
    return f" in {gate.dir}" if gate.dir not in (None, ".") else ""


def _files(top: Path) -> list[tuple[str, Callable[[Path, str], Iterator[Step]]]]:
    workflows = sorted(file for folder in github.FOLDERS for file in (top / folder).glob("*.y*ml"))
    listed = [(file.relative_to(top).as_posix(), github.steps) for file in workflows]
    return [*listed, *([(gitlab.FILE, gitlab.steps)] if (top / gitlab.FILE).is_file() else [])]


def _calls(plan: Plan, job: list[Step], package: str) -> Iterator[tuple[Step, Call]]:
    last: Call | None = None
    for step in job:
        if step.obstacle:
            plan.leave(step, step.script.strip(), step.obstacle)
            continue
        # GitLab runs all of a job's lines in one shell.
        shared = last if step.job.startswith(gitlab.FILE) else None
        for call in calls(
            step.script, shared.dir if shared else step.dir, shared.env if shared else step.env
        ):
            if not call.typed:
                last = call
                continue
            folder = call.dir if call.dir.startswith("/") else posixpath.relpath(call.dir, package)
            yield replace(step, line=step.line + call.line), replace(call, dir=folder)
