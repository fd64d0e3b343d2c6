"""Gradle, with Groovy or Kotlin scripts."""

import re
import shlex

from crewline.crew.detect.findings import Findings
from crewline.crew.detect.folders import is_sample, joined, nearest, relative
from crewline.crew.detect.packages import MAX_PACKAGE_GATES, paths
from crewline.crew.detect.project import ProjectFiles

_SETTINGS = ("settings.gradle.kts", "settings.gradle")
_BUILDS = ("build.gradle.kts", "build.gradle")
MANIFESTS = (*_SETTINGS, *_BUILDS)
_SHARED = (
    "*.gradle",
    "*.gradle.kts",
    "gradle.properties",
    "gradle.lockfile",
    "gradle",
    "gradlew",
    "buildSrc",
)
"""Files at the top that can affect every subproject."""
_FLAGS = "--no-daemon --console=plain"  # a daemon would outlive the gate and its sandbox


def detect(project: ProjectFiles) -> Findings | None:
    source = project.first(*MANIFESTS)
    if source is None:
        return None
    found = Findings(source, covered_folders=project.tree.folders_with(*MANIFESTS))
    # In a subproject, Gradle finds the settings further up and runs only that project's tasks.
    wrappers = (each.script("gradlew", relative(".", at)) for each, at in [(project, "."), *project.above()])
    gradle = f"{next(filter(None, wrappers), 'gradle')} {_FLAGS}"
    build = _script(project, ".", _BUILDS)
    if "spotless" in build:
        found.add_gate("format", f"{gradle} spotlessCheck", source, fix=f"{gradle} spotlessApply")
    elif "ktlint" in build:
        found.add_gate("format", f"{gradle} ktlintCheck", source, fix=f"{gradle} ktlintFormat")

    projects = _subprojects(project)
    tested = [each for each in projects if project.tree.tests_in(f"{each}/src/test", "jvm")]
    tested = [each for each in tested if not is_sample(each)]
    # One gate for everything, unless the tests are all in a few subprojects.
    if not 1 < len(tested) <= MAX_PACKAGE_GATES or project.tree.has("src/test"):
        is_multiplatform = any("src/commonTest/" in file for file in project.tree.tests)
        found.add_gate("test", f"{gradle} {'allTests' if is_multiplatform else 'test'} --continue", source)
        return found
    builds = re.findall(r"""includeBuild\W+["']([^"']+)""", _script(project, ".", _SETTINGS))
    builds = [joined(".", each) for each in builds]
    # Any subproject may depend on what the root or a convention plugin depends on.
    plugins = [file for file in project.tree.files if nearest(file, ["buildSrc", *builds])]
    common = build + "".join(
        project.text(file) for file in plugins if file.endswith((".gradle", ".kts", ".kt"))
    )
    needs = {
        each: [*builds, *_subprojects_named_in(common + _script(project, each, _BUILDS), projects)]
        for each in projects
    }
    for folder in tested:
        member = Findings(source)
        task = shlex.quote(f":{folder.replace('/', ':')}:test")
        member.add_gate("test", f"{gradle} {task}", project.under(folder).first(*_BUILDS) or source)
        globs = paths(project, folder, lambda each: needs.get(each, []), _SHARED)
        found.add_member(folder, member, globs, runs_there=False)
    return found


def _script(project: ProjectFiles, folder: str, names: tuple[str, ...]) -> str:
    """The text of a folder's Gradle scripts, without comments."""
    text = "\n".join(project.text(f"{folder}/{name}") for name in names)
    return re.sub(r"(?ms)^\s*/\*.*?\*/|(?:^|\s)//[^\n]*", "", text)


def _subprojects(project: ProjectFiles) -> list[str]:
    """The folders of the subprojects.

    Empty if the settings compute or move any, which only Gradle can read.
    """
    settings = _script(project, ".", _SETTINGS)
    lists = re.findall(r"""\binclude\b[\s(]*((?:["'][^"']+["'][\s,]*)+)""", settings)
    names = [name for each in lists for name in re.findall(r"""["']([^"']+)["']""", each)]
    folders = sorted({name.strip(":").replace(":", "/") for name in names})
    is_plain = len(lists) == len(re.findall(r"\binclude\b", settings)) and all(map(project.tree.has, folders))
    is_moved = re.search(r"projectDir|buildFileName|\.children|\)\.name\b", settings)
    return folders if is_plain and not is_moved and not any("/" in name for name in names) else []


def _subprojects_named_in(script: str, projects: list[str]) -> list[str]:
    """The subprojects that a script names, as `project(":a:b-c")` or as `projects.a.bC`."""
    names = re.findall(r"""project\s*\((?:\s*path\s*[:=])?\s*["']([^"']+)""", script)
    names += re.findall(r"\bprojects\.([\w.]+)", script)

    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name).lower()

    if any("$" in name for name in names):
        return projects
    return [each for each in projects if bare(each) in map(bare, names)]
