"""Go modules. `./...` stops at the next go.mod, so each module has its own gates."""

import re
from functools import cache

from crewline.crew.detect.findings import COVERAGE, Findings
from crewline.crew.detect.folders import is_sample, joined, nearest
from crewline.crew.detect.packages import MAX_PACKAGE_GATES, in_each_folder, paths
from crewline.crew.detect.project import ProjectFiles

_LINT_FILES = (".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json")
_SHARED = ("go.work", "go.work.sum")


def detect(project: ProjectFiles) -> Findings | None:
    modules = project.tree.folders_with("go.mod")
    if not modules:
        return None
    found = _module(project) if project.first("go.mod") else Findings("go.work")
    owners = {nearest(file, modules) for file in project.tree.tests_in(".", "go")}
    tested = [each for each in modules if each != "." and each in owners and not _is_skipped(each)]
    if len(tested) > MAX_PACKAGE_GATES:
        found.add_gate(
            "test-modules" if found.gates else "test", in_each_folder(tested, "go test ./..."), "go.mod"
        )
        found.setup.append(in_each_folder(tested, "go mod download"))
        return found
    by_name = {_name(project.text(f"{each}/go.mod")): each for each in modules}
    is_workspace = bool(project.tree.folders_with("go.work"))

    @cache
    def needs(folder: str) -> list[str]:
        """The folders of the modules that this one replaces, requires or imports."""
        text = project.text(f"{folder}/go.mod")
        replaced = [joined(folder, path) for path in re.findall(r'=>\s*"?(\.[^\s"]*)', text)]
        if is_workspace:  # there a module may import another with no `require`
            sources = (file for file in project.under(folder).tree.files if file.endswith(".go"))
            text += "".join(project.text(f"{folder}/{file}") for file in sources)
        named = {nearest(word, by_name) for word in set(re.findall(r"[\w.~/-]+", text))}
        return [*replaced, *(by_name[name] for name in named if name)]

    for folder in tested:
        member = _module(project.under(folder))
        found.add_member(folder, member, paths(project, folder, needs, _SHARED))
    return found


def _name(manifest: str) -> str:
    """The module's path, or a space, which no import matches."""
    name = re.search(r'(?m)^module\s+"?([^\s"]+)', manifest)
    return name[1] if name else " "


def _is_skipped(folder: str) -> bool:
    """A sample, or a folder that Go ignores because a part of its name starts with `.` or `_`."""
    return is_sample(folder) or bool(re.search(r"(^|/)[._]", folder))


def _module(project: ProjectFiles) -> Findings:
    found = Findings("go.mod")
    if not project.first("vendor/modules.txt"):
        found.setup.append("go mod download")
    if config := project.first(*_LINT_FILES):
        found.add_gate("lint", "golangci-lint run", config, fix="golangci-lint run --fix")
    coverage = f" -coverpkg=./... -coverprofile={COVERAGE}" if project.with_coverage else ""
    # A module that go.work leaves out can't be built while go.work applies.
    alone = "GOWORK=off " if _is_left_out(project) else ""
    found.setup = [alone + step for step in found.setup]
    found.add_gate("test", f"{alone}go test{coverage} ./...", "go.mod")
    return found


def _is_left_out(project: ProjectFiles) -> bool:
    for above, folder in [(project, "."), *project.above()]:
        if above.first("go.work"):
            words = re.findall(r'[^\s"()]+', re.sub(r"//.*", "", above.text("go.work")))
            return folder not in [joined(".", word) for word in words]
    return False
