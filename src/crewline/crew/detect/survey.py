"""Visits each project under a folder, and gathers their set-ups and gates into one list."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from crewline.crew.detect import go, gradle, make, maven, node, php, precommit, python, python_setup, rust
from crewline.crew.detect.packages import escaped
from crewline.crew.detect.project import Found, Member, ProjectFiles, within
from crewline.crew.detect.tree import is_aside, joined
from crewline.model.errors import BadInput
from crewline.model.settings import Gate
from crewline.model.text import some

_Look = Callable[[ProjectFiles], Found | None]
_ECOSYSTEMS: dict[str, tuple[_Look, tuple[str, ...]]] = {
    # how to look at a folder, and the files that make a folder below the root worth a look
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
_MOST_PROJECTS = 20
"""Of one language. Each is installed in every workspace."""


@dataclass
class Survey:
    setup: list[str] = field(default_factory=list)
    gates: dict[str, Gate] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def take(self, ecosystem: str, package: Member, folder: str) -> None:
        """`folder` is where its commands run."""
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
        short, long = (re.sub(r"[^\w.]+", "-", each) for each in (folder.rpartition("/")[2], folder))
        names = [kind] if folder == "." else [f"{kind}-{short}", f"{kind}-{long}"]
        names.append(f"{names[-1]}-{ecosystem}")
        names.append(f"{names[-1]}-{len(self.gates)}")
        return next(name for name in names if name not in self.gates)


def look_over(root: ProjectFiles) -> Survey:
    survey = Survey()
    wrapped: set[str] = set()  # make's targets mostly call the other tools, so they only fill gaps
    makefile = root.text(root.first(*make.MAKEFILES) or "Makefile")
    for ecosystem, (look, manifests) in _ECOSYSTEMS.items():
        for folder, found in _projects(root, look, manifests, survey.notes):
            if ecosystem == "make":
                found.gates = [each for each in found.gates if each[0].name not in wrapped]
            is_at_root = folder == "." and root.first(found.source)
            for place, each in [(".", found), *((member.folder, member.found) for member in found.members)]:
                if is_at_root or joined(folder, place).split("/")[0] in makefile:
                    wrapped.update(gate.name for gate, _ in each.gates)
            whole = [f"{escaped(each)}/**" for each in [".", *found.needs]]
            survey.take(ecosystem, Member(folder, found, _rooted(folder, whole), True), folder)
            for member in found.members:
                place = joined(folder, member.folder)
                moved = Member(place, member.found, _rooted(folder, member.paths), member.runs_there)
                survey.take(ecosystem, moved, place if member.runs_there else folder)
    return survey


def _projects(
    root: ProjectFiles, look: _Look, manifests: tuple[str, ...], notes: list[str]
) -> Iterator[tuple[str, Found]]:
    """The root's own, and those below that are no part of another."""
    claimed, taken, left = {"."}, 0, []
    if found := look(root):
        claimed.update(found.claims)
        yield ".", found
    for folder in root.tree.folders_with(*manifests):
        if folder in claimed or is_aside(folder):
            continue
        try:
            found = look(root.under(folder))
        except BadInput as error:
            notes.append(f"{folder} is left out: {error}")
            continue
        if found is None:
            continue
        claimed.update(joined(folder, each) for each in found.claims)
        if not found.gates and not any(member.found.gates for member in found.members):
            notes += found.remarks
        elif (taken := taken + 1) > _MOST_PROJECTS:
            left.append(folder)
        else:
            yield folder, found
    if left:
        notes.append(f"too many projects to install them all, so these get no gate: {some(left)}")


def _rooted(folder: str, globs: list[str]) -> list[str]:
    """None at all, so that the gate always runs, if it depends on the whole root or on something outside."""
    moved = [joined(escaped(folder), glob) for glob in globs]
    if any(glob == "**" or glob.startswith(("../", "/")) for glob in moved):
        return []
    # As in .gitignore, a glob with no slash would match at any depth.
    return list(dict.fromkeys(glob if "/" in glob else f"/{glob}" for glob in moved))
