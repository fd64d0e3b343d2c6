"""Maven."""

import re
import shlex

from crewline.crew.detect.packages import MOST_GATES, needed, paths
from crewline.crew.detect.project import Found, ProjectFiles
from crewline.crew.detect.tree import is_sample, joined, relative

MANIFESTS = ("pom.xml",)
_SHARED = ("pom.xml", ".mvn", "mvnw")


def detect(project: ProjectFiles) -> Found | None:
    if not project.first("pom.xml"):
        return None
    found = Found("pom.xml")  # no set-up: Maven fetches what it needs as it builds
    for above, folder in reversed(project.above()):
        if folder in _modules(above):
            run = f"{_maven(above)} test -pl {shlex.quote(folder)} -am"
            found.gate("test", f"cd {relative('.', folder)} && {run}", "pom.xml")
            return found
    pom, mvn = project.text("pom.xml"), _maven(project)
    if "spotless-maven-plugin" in pom:
        found.gate("format", f"{mvn} spotless:check", "pom.xml", fix=f"{mvn} spotless:apply")
    if "maven-checkstyle-plugin" in pom:
        found.gate("lint", f"{mvn} checkstyle:check", "pom.xml")
    found.claims = project.tree.folders_with("pom.xml")
    modules = _modules(project)
    by_name = {_name(project, folder): folder for folder in modules}
    # A parent, a dependency and a plugin are all named by an artifactId.
    needs = {
        folder: [by_name[name] for name in _tags(_pom(project, folder), "artifactId") if name in by_name]
        for folder in modules
    }
    tested = [each for each in modules if project.tree.tests_in(f"{each}/src", "jvm") and not is_sample(each)]
    # `-am` tests all that a module needs too. So those get no gate, and no two gates may share one.
    upstream = {each: [it for it in needed(each, needs.__getitem__) if it in tested] for each in tested}
    last = [each for each in tested if not any(each in its for its in upstream.values())]
    runs_twice = sum(1 + len(upstream[each]) for each in last) != len(tested)
    is_unclear = len(by_name) < len(modules) or any("${" in name for name in by_name)
    if is_unclear or runs_twice or not 1 < len(last) <= MOST_GATES:
        found.gate("test", f"{mvn} test", "pom.xml")
        return found
    for folder in last:
        member = Found("pom.xml")
        member.gate("test", f"{mvn} test -pl {shlex.quote(folder)} -am", "pom.xml")
        found.add(folder, member, paths(project, folder, needs.__getitem__, _SHARED), runs_there=False)
    return found


def _maven(project: ProjectFiles) -> str:
    return f"{project.script('mvnw') or 'mvn'} -B -q"


def _pom(project: ProjectFiles, folder: str, *without: str) -> str:
    text = re.sub(r"(?s)<!--.*?-->", "", project.text(f"{folder}/pom.xml"))
    for tag in ("dependencyManagement", *without):
        # An imported list of versions is a real dependency; the rest only state versions.
        kept = "<scope>import" in text and tag == "dependencyManagement"
        text = text if kept else re.sub(rf"(?s)<{tag}>.*?</{tag}>", "", text)
    return text


def _tags(text: str, name: str) -> list[str]:
    return re.findall(rf"<{name}>\s*([^<]*?)\s*</{name}>", text)


def _name(project: ProjectFiles, folder: str) -> str:
    return next(iter(_tags(_pom(project, folder, "parent", "dependencies", "build"), "artifactId")), "")


def _modules(project: ProjectFiles) -> list[str]:
    """At any depth. Those of a profile are not built by default."""

    def direct(folder: str) -> list[str]:
        named = _tags(_pom(project, folder, "profiles"), "module")
        folders = [joined(folder, name.removesuffix("pom.xml")) for name in named]
        return [each for each in folders if project.first(f"{each}/pom.xml")]

    return sorted(needed(".", direct))
