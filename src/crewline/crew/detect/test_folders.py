"""Finds the tests that no gate runs, judging by each gate's folder and command."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath

from crewline.crew.detect import node_scripts
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.python import testpaths
from crewline.crew.detect.tree import Tree, inside, joined, nearest, relative
from crewline.model.settings import Gate
from crewline.model.text import typed

_RUNNERS = {
    "python": r"pytest|unittest|manage\.py|tox|nox|hatch",
    "node": r"npm|pnpm|yarn|bun|npx|node|deno|vitest|jest|mocha|playwright|turbo",
    "go": r"go (?:-C \S+ )?test|gotestsum",
    "rust": r"cargo",
    "jvm": r"mvnw?|gradlew?|sbt",
    "php": r"phpunit|pest|composer",
    "ruby": r"rspec|rake|rails",
    "dotnet": r"dotnet",
    "elixir": r"mix",
    "dart": r"dart|flutter",
    "swift": r"swift",
    "shell": r"bats",
}
_MANIFESTS = {"node": "package.json", "go": "go.mod"}
"""A runner of these languages does not enter another package unasked."""
_TEST_FOLDER = re.compile(r"(.*?(?:^|/)(?:tests?|__tests__|spec|e2e))/")


@dataclass(frozen=True)
class _Run:
    folder: str
    command: str
    languages: list[str]
    """Empty for a script of the project's own, which may run anything."""


def untested_folders(root: Path, gates: Sequence[Gate]) -> list[str]:
    """Folders with tracked test files that no gate runs, from `root`. In doubt, a gate runs them."""
    tree = Tree(root)
    runs = [run for gate in gates if gate.is_test for run in _runs(root, gate)]
    packages = {language: tree.folders_with(name) for language, name in _MANIFESTS.items()}

    @cache
    def is_run(path: str, language: str) -> bool:
        package = nearest(path, packages.get(language, []))
        return any(_covers(root, run, path, language, package) for run in runs)

    left = set()
    for file, language in tree.tests.items():
        if language == "node" and not packages["node"]:
            continue  # a page's scripts, in a project of another language
        folder = str(PurePosixPath(file).parent)
        if not is_run(folder, language):
            top = _TEST_FOLDER.match(file)
            left.add(top[1] if top and not is_run(top[1], language) else folder)
    return sorted(each for each in left if nearest(each, left - {each, "."}) is None)


def _runs(root: Path, gate: Gate) -> Iterator[_Run]:
    folder, command = joined(".", gate.dir or "."), typed(gate.run)
    command = re.sub(r"\(cd [^()]* run build\) && |^[\w ]+ run build && ", "", command)
    if moved := re.match(r"\(?cd ([\w./-]+) *(?:&&|;)(.*)", command, re.DOTALL):
        folder, command = joined(folder, moved[1]), moved[2]
    folder = "." if folder.startswith("..") else folder
    text = command
    if re.search(r"\bmake\b", command):
        text += "\n" + ProjectFiles(root / folder).text("Makefile")
    languages = [name for name, runner in _RUNNERS.items() if re.search(rf"\b({runner})\b", text)]
    if loop := re.match(r"(?:\(failed=0; )?for \w+ in ([^;]*);", command):
        for each in node_scripts.words(loop[1]):
            yield _Run(joined(folder, each), "", languages)
    else:
        yield _Run(folder, command, languages)


def _covers(root: Path, run: _Run, folder: str, language: str, package: str | None) -> bool:
    if not inside(folder, run.folder) or (run.languages and language not in run.languages):
        return False
    project, folder = ProjectFiles(root / run.folder), relative(folder, run.folder)
    if not run.languages or re.search(r"\bmake\b", run.command):
        return True
    if language == "python":
        return _pytest_collects(project, run.command, folder)
    if package is None or inside(run.folder, package):
        return True
    package = relative(package, run.folder)
    if language == "go":
        return f"./{package}/" in run.command
    command = re.sub(r'^\w+="(\\.|[^"\\])*" ', "", run.command)
    steps = node_scripts.commands(project.json("package.json"), command)
    return node_scripts.reaches(project, steps, package)


def _pytest_collects(project: ProjectFiles, command: str, folder: str) -> bool:
    if "pytest" not in command:
        return True
    words = node_scripts.words(command.rpartition("pytest")[2])
    ignored = [word.removeprefix("--ignore=") for word in words if word.startswith("--ignore=")]
    named = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if word and before not in ("--cov", "--ignore", "-c") and (project.root / word).exists()
    ]
    places = [joined(".", place) for place in named or testpaths(project) or ["."]]
    places = [joined(place, "..") if place.endswith(".py") else place for place in places]
    return nearest(folder, places) is not None and nearest(folder, ignored) is None
