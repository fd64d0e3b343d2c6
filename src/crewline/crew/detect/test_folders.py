"""Finds the tests that no gate runs, judging by each gate's folder and command."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

from crewline.crew.detect import node_scripts
from crewline.crew.detect.folders import inside, joined, nearest, relative
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.python import testpaths
from crewline.crew.detect.tree import FileTree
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
_TAKES_A_FILE = re.compile(
    r"-[cr]|--(config|require|import|loader|file|\S*([dD]ir|[iI]gnore|exclude|etup|eporter)\w*)"
)
"""A Node runner's options whose value is a path, but not one of tests."""
_TEST_FOLDER = re.compile(r"(.*?(?:^|/)(?:tests?|__tests__|spec|e2e))/")
_LEADING_VARIABLE = re.compile(r'^\w+="(\\.|[^"\\])*" ')


@dataclass(frozen=True)
class _TestCommand:
    """A test command, and the folder in which it runs."""

    folder: str
    command: str
    languages: list[str]
    """Empty for a script of the project's own, which may run anything."""


def untested_folders(root: Path, gates: Sequence[Gate]) -> list[str]:
    """The folders, or single files, of tracked tests that no gate runs. If unsure, they count as run."""
    tree = FileTree(root)
    runs = [run for gate in gates if gate.is_test for run in _test_commands(root, gate)]
    packages = {language: tree.folders_with(name) for language, name in _MANIFESTS.items()}

    def is_run(file: str, language: str) -> bool:
        package = nearest(joined(file, ".."), packages.get(language, []))
        return any(_covers(root, run, file, language, package) for run in runs)

    # With no package.json, JavaScript files are a web page's scripts, whatever their names.
    tests = {file: each for file, each in tree.tests.items() if each != "node" or packages["node"]}
    ran = {file for file, language in tests.items() if is_run(file, language)}
    partly_run = {(joined(file, ".."), tests[file]) for file in ran}
    above = {(str(each), tests[file]) for file in ran for each in PurePosixPath(file).parents}
    # A file is named itself if its folder is partly run. Otherwise its widest untested folder is named.
    untested = set()
    for file in tests.keys() - ran:
        folder, top = joined(file, ".."), _TEST_FOLDER.match(file)
        if (folder, tests[file]) in partly_run:
            untested.add(file)
        else:
            untested.add(top[1] if top and (top[1], tests[file]) not in above else folder)
    return sorted(each for each in untested if nearest(each, untested - {each, "."}) is None)


def _test_commands(root: Path, gate: Gate) -> Iterator[_TestCommand]:
    """The gate's test commands, without the builds and the `cd` in front of them."""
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
            yield _TestCommand(joined(folder, each), "", languages)
    else:
        yield _TestCommand(folder, command, languages)


def _covers(root: Path, run: _TestCommand, file: str, language: str, package: str | None) -> bool:
    """Whether the command runs this test file. `package` is the Node or Go package that contains the file."""
    if not inside(file, run.folder) or (run.languages and language not in run.languages):
        return False
    project, file = ProjectFiles(root / run.folder), relative(file, run.folder)
    if not run.languages or re.search(r"\bmake\b", run.command):
        return True
    if language == "python":
        return _pytest_collects(project, run.command, file)
    if package is None or inside(run.folder, package):
        return language != "node" or _node_collects(project, run.command, file)
    package = relative(package, run.folder)
    if language == "go":
        return f"./{package}/" in run.command
    command = _LEADING_VARIABLE.sub("", run.command)
    steps = node_scripts.commands(project.json("package.json"), command)
    return node_scripts.reaches(project, steps, package)


def _node_collects(project: ProjectFiles, command: str, file: str) -> bool:
    """False only if every runner is given paths, and none of the paths contains this file."""
    command = _LEADING_VARIABLE.sub("", command)
    steps = node_scripts.commands(project.json("package.json"), command)
    places: list[str] = []
    for step in steps:
        if runner := re.search(r"\b(?:jest|vitest|mocha|ava|bun test|node\b.* --test)(?=\s|$)(.*)", step):
            named = [
                joined(".", re.sub(r"[^/]*[*{].*", "", word) or ".")
                for before, word in pairwise(["", *node_scripts.words(runner[1])])
                if word and word[0] != "-" and not _TAKES_A_FILE.fullmatch(before)
            ]
            places += [each for each in named if project.has(each)] or ["."]
        elif re.search(r"test|spec|\b(node|tsx|tap|uvu|karma|cypress)\b", step):
            return True
    return not places or nearest(file, places) is not None


def _pytest_collects(project: ProjectFiles, command: str, file: str) -> bool:
    if start := re.search(r"unittest discover\b.* (?:-s|--start-directory)[ =](\S+)", command):
        return inside(file, joined(".", start[1].strip("'\"")))
    if "pytest" not in command:
        return True
    words = node_scripts.words(command.rpartition("pytest")[2])
    ignored = [word.removeprefix("--ignore=") for word in words if word.startswith("--ignore=")]
    named = [
        word.partition("::")[0]
        for before, word in zip(["", *words], words, strict=False)
        if word and before not in ("--cov", "--ignore", "-c") and project.has(word.partition("::")[0])
    ]
    places = [joined(".", place) for place in named or testpaths(project) or ["."]]
    return nearest(file, places) is not None and nearest(file, ignored) is None
