"""Maven. The gates for single modules have never been run with Maven itself."""

import re
import shlex

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.folders import is_sample, joined, relative
from crewline.crew.detect.packages import MAX_PACKAGE_GATES, dependencies_of, paths
from crewline.crew.detect.project import ProjectFiles

MANIFESTS = ("pom.xml",)
_SHARED = ("pom.xml", ".mvn", "mvnw")


def detect(project: ProjectFiles) -> Findings | None:
    if not project.first("pom.xml"):
        return None
    found = Findings("pom.xml")  # no set-up: Maven fetches what it needs as it builds
    # A module of a larger build is tested from the top of that build.
    for above, folder in reversed(project.above()):
        if folder in _modules(above):
            run = f"{_maven(above)} test -pl {shlex.quote(folder)} -am"
            found.add_gate("test", f"cd {relative('.', folder)} && {run}", "pom.xml")
            return found
    pom, mvn = project.text("pom.xml"), _maven(project)
    if "spotless-maven-plugin" in pom:
        found.add_gate("format", f"{mvn} spotless:check", "pom.xml", fix=f"{mvn} spotless:apply")
    if "maven-checkstyle-plugin" in pom:
        found.add_gate("lint", f"{mvn} checkstyle:check", "pom.xml")
    found.covered_folders = project.tree.folders_with("pom.xml")
    modules = _modules(project)
    by_name = {_name(project, folder): folder for folder in modules}
    # A parent, a dependency and a plugin are all named by an artifactId.
    needs = {
        folder: [by_name[name] for name in _tags(_pom(project, folder), "artifactId") if name in by_name]
        for folder in modules
    }
    tested = [each for each in modules if project.tree.tests_in(f"{each}/src", "jvm") and not is_sample(each)]
    # `-am` also tests the modules that a module needs. So only the modules that no other needs get a gate,
    # and if two of those share a dependency, one gate tests everything.
    upstream = {
        each: [other for other in dependencies_of(each, needs.__getitem__) if other in tested]
        for each in tested
    }
    leaves = [
        each for each in tested if not any(each in modules_needed for modules_needed in upstream.values())
    ]
    runs_twice = sum(1 + len(upstream[each]) for each in leaves) != len(tested)
    is_unclear = len(by_name) < len(modules) or any("${" in name for name in by_name)
    if is_unclear or runs_twice or not 1 < len(leaves) <= MAX_PACKAGE_GATES:
        found.add_gate("test", f"{mvn} test", "pom.xml")
        return found
    for folder in leaves:
        member = Findings("pom.xml")
        member.add_gate("test", f"{mvn} test -pl {shlex.quote(folder)} -am", "pom.xml")
        found.add_member(folder, member, paths(project, folder, needs.__getitem__, _SHARED), runs_there=False)
    return found


def _maven(project: ProjectFiles) -> str:
    return f"{project.script('mvnw') or 'mvn'} -B -q"


def _pom(project: ProjectFiles, folder: str, *without: str) -> str:
    """A pom.xml without comments, `dependencyManagement` and the elements named in `without`."""
    text = re.sub(r"(?s)<!--.*?-->", "", project.text(f"{folder}/pom.xml"))
    for tag in ("dependencyManagement", *without):
        # An imported list of versions is a real dependency; the rest only state versions.
        kept = "<scope>import" in text and tag == "dependencyManagement"
        text = text if kept else re.sub(rf"(?s)<{tag}>.*?</{tag}>", "", text)
    return text


def _tags(text: str, name: str) -> list[str]:
    return re.findall(rf"<{name}>\s*([^<]*?)\s*</{name}>", text)


def _name(project: ProjectFiles, folder: str) -> str:
    """The module's own artifactId."""
    return next(iter(_tags(_pom(project, folder, "parent", "dependencies", "build"), "artifactId")), "")


def _modules(project: ProjectFiles) -> list[str]:
    """The folders of the modules at any depth, except a profile's, which are not built by default."""

    def direct(folder: str) -> list[str]:
        named = _tags(_pom(project, folder, "profiles"), "module")
        folders = [joined(folder, name.removesuffix("pom.xml")) for name in named]
        return [each for each in folders if project.first(f"{each}/pom.xml")]

    return sorted(dependencies_of(".", direct))
