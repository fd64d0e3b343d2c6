"""Gradle, with Groovy or Kotlin scripts."""

import re
import shlex

from crewline.crew.detect.packages import MOST_GATES, paths
from crewline.crew.detect.project import Found, ProjectFiles
from crewline.crew.detect.tree import is_sample, joined, nearest, relative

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
_FLAGS = "--no-daemon --console=plain"  # a daemon would outlive the gate and its sandbox


def detect(project: ProjectFiles) -> Found | None:
    source = project.first(*MANIFESTS)
    if source is None:
        return None
    found = Found(source, claims=project.tree.folders_with(*MANIFESTS))
    # Started in a subproject, Gradle finds the settings further up and runs only that project's tasks.
    wrappers = (each.script("gradlew", relative(".", at)) for each, at in [(project, "."), *project.above()])
    gradle = f"{next(filter(None, wrappers), 'gradle')} {_FLAGS}"
    build = _script(project, ".", _BUILDS)
    if "spotless" in build:
        found.gate("format", f"{gradle} spotlessCheck", source, fix=f"{gradle} spotlessApply")
    elif "ktlint" in build:
        found.gate("format", f"{gradle} ktlintCheck", source, fix=f"{gradle} ktlintFormat")

    projects = _subprojects(project)
    tested = [each for each in projects if project.tree.tests_in(f"{each}/src/test", "jvm")]
    tested = [each for each in tested if not is_sample(each)]
    if not 1 < len(tested) <= MOST_GATES or project.tree.has("src/test"):
        is_multiplatform = any("src/commonTest/" in file for file in project.tree.tests)
        found.gate("test", f"{gradle} {'allTests' if is_multiplatform else 'test'} --continue", source)
        return found
    builds = re.findall(r"""includeBuild\W+["']([^"']+)""", _script(project, ".", _SETTINGS))
    builds = [joined(".", each) for each in builds]
    # What the root or a convention plugin depends on, any project may.
    plugins = [file for file in project.tree.files if nearest(file, ["buildSrc", *builds])]
    common = build + "".join(
        project.text(file) for file in plugins if file.endswith((".gradle", ".kts", ".kt"))
    )
    needs = {
        each: [*builds, *_named(common + _script(project, each, _BUILDS), projects)] for each in projects
    }
    for folder in tested:
        member = Found(source)
        task = shlex.quote(f":{folder.replace('/', ':')}:test")
        member.gate("test", f"{gradle} {task}", project.under(folder).first(*_BUILDS) or source)
        globs = paths(project, folder, lambda each: needs.get(each, []), _SHARED)
        found.add(folder, member, globs, runs_there=False)
    return found


def _script(project: ProjectFiles, folder: str, names: tuple[str, ...]) -> str:
    text = "\n".join(project.text(f"{folder}/{name}") for name in names)
    return re.sub(r"(?ms)^\s*/\*.*?\*/|(?:^|\s)//[^\n]*", "", text)


def _subprojects(project: ProjectFiles) -> list[str]:
    """Their folders. None, if the settings compute or move any: only Gradle can read those."""
    settings = _script(project, ".", _SETTINGS)
    lists = re.findall(r"""\binclude\b[\s(]*((?:["'][^"']+["'][\s,]*)+)""", settings)
    names = [name for each in lists for name in re.findall(r"""["']([^"']+)["']""", each)]
    folders = sorted({name.strip(":").replace(":", "/") for name in names})
    is_plain = len(lists) == len(re.findall(r"\binclude\b", settings)) and all(map(project.tree.has, folders))
    is_moved = re.search(r"projectDir|buildFileName|\.children|\)\.name\b", settings)
    return folders if is_plain and not is_moved and not any("/" in name for name in names) else []


def _named(script: str, projects: list[str]) -> list[str]:
    """As `project(":a:b-c")`, or as `projects.a.bC`."""
    names = re.findall(r"""project\s*\((?:\s*path\s*[:=])?\s*["']([^"']+)""", script)
    names += re.findall(r"\bprojects\.([\w.]+)", script)

    def bare(name: str) -> str:
        return re.sub(r"[\W_]", "", name).lower()

    if any("$" in name for name in names):
        return projects
    return [each for each in projects if bare(each) in map(bare, names)]
