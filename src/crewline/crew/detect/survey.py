"""Visits each project under a folder, and gathers their set-ups and gates into one list."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from crewline.crew.detect import go, gradle, make, maven, node, php, precommit, python, python_setup, rust
from crewline.crew.detect.findings import Findings, Member, within
from crewline.crew.detect.folders import is_auxiliary, joined
from crewline.crew.detect.packages import escaped
from crewline.crew.detect.project import ProjectFiles
from crewline.model.errors import BadInput
from crewline.model.settings import Gate
from crewline.model.text import some

_Detector = Callable[[ProjectFiles], Findings | None]
_ECOSYSTEMS: dict[str, tuple[_Detector, tuple[str, ...]]] = {
    # the detector, and the manifests that make a subfolder a project
    "python": (python.detect, python_setup.MANIFESTS),
    "node": (node.detect, node.MANIFESTS),
    "go": (go.detect, ()),  # it finds its modules at any depth
    "rust": (rust.detect, rust.MANIFESTS),
    "php": (php.detect, php.MANIFESTS),
    "maven": (maven.detect, maven.MANIFESTS),
    "gradle": (gradle.detect, gradle.MANIFESTS),
    "make": (make.detect, ()),
    "pre-commit": (precommit.detect, ()),
}
_MAX_PROJECTS = 20
"""The limit for one ecosystem, since every project is installed in every workspace."""


@dataclass
class ProjectSurvey:
    """The set-up steps, gates and notes of all projects."""

    setup: list[str] = field(default_factory=list)
    gates: dict[str, Gate] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, ecosystem: str, package: Member, folder: str) -> None:
        """Adds a project's or a package's findings. `folder` is where its commands run."""
        found = package.found
        if steps := within(folder, found.setup):
            self.setup += steps
            self.notes.append(f"setup: {' && '.join(steps)} (from {joined(package.folder, found.source)})")
        for gate, source in found.gates:
            name = self._name(gate.name, package.folder, ecosystem)
            placed = gate.model_copy(
                update={"name": name, "dir": None if folder == "." else folder, "paths": package.paths}
            )
            is_test = gate.name.startswith("test")
            if name != "test" and (is_test or placed.is_test):
                placed = placed.model_copy(update={"tests": is_test})
            self.gates[name] = placed
            place = f" in {folder}" if placed.dir else ""
            self.notes.append(f"gate {name}: {gate.run}{place} (from {joined(package.folder, source)})")
        self.notes += found.remarks

    def _name(self, kind: str, folder: str, ecosystem: str) -> str:
        """The first unused name among, for example, `test-api`, `test-apps-api`, `test-apps-api-python`."""
        short, long = (re.sub(r"[^\w.]+", "-", each) for each in (folder.rpartition("/")[2], folder))
        names = [kind] if folder == "." else [f"{kind}-{short}", f"{kind}-{long}"]
        names.append(f"{names[-1]}-{ecosystem}")
        names.append(f"{names[-1]}-{len(self.gates)}")
        return next(name for name in names if name not in self.gates)


def survey_projects(root: ProjectFiles) -> ProjectSurvey:
    survey = ProjectSurvey()
    # A Makefile's targets mostly call the other tools, so they are used only for gates that are missing.
    gates_found: set[str] = set()
    makefile = root.text(root.first(*make.MAKEFILES) or "Makefile")
    for ecosystem, (detector, manifests) in _ECOSYSTEMS.items():
        for folder, found in _projects(root, detector, manifests, survey.notes):
            if ecosystem == "make":
                found.gates = [each for each in found.gates if each[0].name not in gates_found]
            is_at_root = folder == "." and root.first(found.source)
            for place, each in [(".", found), *((member.folder, member.found) for member in found.members)]:
                if is_at_root or joined(folder, place).split("/")[0] in makefile:
                    gates_found.update(gate.name for gate, _ in each.gates)
            whole = [f"{escaped(each)}/**" for each in [".", *found.needs]]
            survey.add(ecosystem, Member(folder, found, _rooted(folder, whole), True), folder)
            for member in found.members:
                place = joined(folder, member.folder)
                moved = Member(place, member.found, _rooted(folder, member.paths), member.runs_there)
                survey.add(ecosystem, moved, place if member.runs_there else folder)
    return survey


def _projects(
    root: ProjectFiles, detector: _Detector, manifests: tuple[str, ...], notes: list[str]
) -> Iterator[tuple[str, Findings]]:
    """Yields the root's project, and each project below it that has gates and is not part of another."""
    claimed, count, over_limit = {"."}, 0, []
    if found := detector(root):
        claimed.update(found.covered_folders)
        yield ".", found
    for folder in root.tree.folders_with(*manifests):
        if folder in claimed or is_auxiliary(folder):
            continue
        try:
            found = detector(root.under(folder))
        except BadInput as error:
            notes.append(f"{folder} is left out: {error}")
            continue
        if found is None:
            continue
        claimed.update(joined(folder, each) for each in found.covered_folders)
        if not found.gates and not any(member.found.gates for member in found.members):
            notes += found.remarks
        elif (count := count + 1) > _MAX_PROJECTS:
            over_limit.append(folder)
        else:
            yield folder, found
    if over_limit:
        notes.append(
            f"there are over {_MAX_PROJECTS} projects of one kind, so these get no gate: {some(over_limit)}. "
            "Add `setup` and gates for those that you need."
        )


def _rooted(folder: str, globs: list[str]) -> list[str]:
    """A project's globs, written from the root.

    The result is empty, so that the gate always runs, if it depends on the whole root or on something
    outside.
    """
    moved = [joined(escaped(folder), glob) for glob in globs]
    if any(glob == "**" or glob.startswith(("../", "/")) for glob in moved):
        return []
    # As in .gitignore, a glob with no slash would match at any depth.
    return list(dict.fromkeys(glob if "/" in glob else f"/{glob}" for glob in moved))
