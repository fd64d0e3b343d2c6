"""Python projects and their test gates. Linters are in `python_linters`, and installing in `python_setup`."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from crewline.crew.detect.findings import COVERAGE, JUNIT, Findings, within
from crewline.crew.detect.folders import inside, is_auxiliary, is_sample, nearest, relative
from crewline.crew.detect.packages import dependencies_of, paths
from crewline.crew.detect.project import ProjectFiles
from crewline.crew.detect.python_linters import add_linters, config_file
from crewline.crew.detect.python_setup import MANIFESTS, add_setup
from crewline.crew.detect.python_workspace import PythonWorkspace

_TEST_FOLDERS = ("tests", "test", "testing")
_INI_FILES = ("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg")
_SHARED = (*MANIFESTS, "uv.lock", "uv.toml", ".python-version", "conftest.py", "pytest.toml", *_INI_FILES)


def detect(project: ProjectFiles) -> Findings | None:
    # A member of a uv workspace further up uses that workspace's environment.
    for above, folder in project.above():
        if folder in (workspace := PythonWorkspace(above)).members:
            found, tools = _package(project, [], f"{relative('.venv', folder)}/bin/")
            add_setup(workspace, found, tools)
            found.setup = within(relative(".", folder), found.setup)
            found.source = above.named(found.source)
            return found
    manifest, workspace = project.first(*MANIFESTS), PythonWorkspace(project)
    if manifest is None and not _test_files(project.root, deep=False):
        return None
    tested_apart = _separately_tested(workspace)
    # Only the .venv at the repository's top is on a gate's PATH.
    programs = ".venv/bin/" if project.folder != "." or project.above() else ""
    found, tools = _package(project, tested_apart, programs)
    found.needs = dependencies_of(".", workspace.needs)
    found.covered_folders = [
        folder
        for folder in project.tree.folders_with(*MANIFESTS)
        if folder in workspace.members or not nearest(folder, tested_apart)
    ]
    for folder in tested_apart:
        if folder in workspace.members:
            inner = [each for each in tested_apart if each != folder and inside(each, folder)]
            tools += _add_member(workspace, found, folder, inner, programs)
    if manifest or tools:
        add_setup(workspace, found, list(dict.fromkeys(tools)))
    return found


def _add_member(
    workspace: PythonWorkspace, found: Findings, folder: str, inner: list[str], programs: str
) -> list[str]:
    """Adds a workspace member's gates.

    Returns the tools that they need. `inner` are the packages inside it.
    """
    project, package = workspace.project, workspace.project.under(folder)
    tested_apart = [relative(each, folder) for each in inner]
    member, tools = _package(package, tested_apart, f"{relative('.venv', folder)}/bin/")
    globs = paths(project, folder, workspace.needs, _SHARED)
    covered_by_root = {gate.name for gate, _ in found.gates} - {"test"}  # the root's linters look everywhere
    if _pytest_config(project) and not (_pytest_config(package) or package.first("manage.py")):
        # The root's settings are written for a pytest that starts there.
        from_root, places = Findings("pyproject.toml"), f" {shlex.quote(folder)}{_ignoring(inner)}"
        tools += _add_pytest(project, from_root, programs, places, "pyproject.toml")
        found.add_member(folder, from_root, globs, runs_there=False)
        covered_by_root.add("test")
    member.gates = [(gate, source) for gate, source in member.gates if gate.name not in covered_by_root]
    found.add_member(folder, member, globs)
    return tools


def _separately_tested(workspace: PythonWorkspace) -> list[str]:
    """The folders of the packages below the root whose tests get a gate of their own."""
    project, test_paths = workspace.project, testpaths(workspace.project)

    def is_package(files: ProjectFiles) -> bool:
        pyproject = files.toml("pyproject.toml")
        return bool(pyproject.at("project") or pyproject.at("tool", "poetry") or files.first("setup.py"))

    def stands_alone(folder: str) -> bool:
        if folder in workspace.members:
            return not is_sample(folder)
        is_module = project.first(f"{folder}/__init__.py")
        if is_auxiliary(folder) or is_module or not project.tree.tests_in(folder, "python"):
            return False
        has_requirements = project.first(f"{folder}/requirements.txt") and not is_package(project)
        return bool(has_requirements) or is_package(project.under(folder))

    below = [each for each in project.tree.folders_with(*MANIFESTS) if each != "." and stands_alone(each)]
    owners = {nearest(file, below) for file in project.tree.tests_in(".", "python")}
    return [
        each
        for each in below
        if each in owners and not any(inside(each, place) or inside(place, each) for place in test_paths)
    ]


def _package(project: ProjectFiles, tested_apart: list[str], programs: str) -> tuple[Findings, list[str]]:
    """One package's gates, and the tools that they need installed.

    Other gates test the folders `tested_apart`.
    `programs` is the tools' folder, or "" if it is on PATH.
    """
    manifest = project.first(*MANIFESTS)
    tests = [
        file
        for file in _test_files(project.root, deep=manifest is not None)
        if not nearest(file, tested_apart)
    ]
    elsewhere = [file for file in project.tree.tests_in(".", "python") if not nearest(file, tested_apart)]
    if not tests and manifest:
        tests = [file for file in elsewhere if project.folder != "." or "/tests/" in file]
    found = Findings(manifest or next(iter(tests), "."))
    tools = add_linters(project, found, programs)
    config = _pytest_config(project)
    if project.first("manage.py") and not config:
        found.add_gate("test", f"{programs}python manage.py test -v 2", "manage.py")
    elif tests and manifest is None and not config and not tested_apart and _only_unittest(project, tests):
        found.add_gate("test", _unittest(project, tests[0]), tests[0])
    elif tests and not config and not tested_apart and _has_load_tests(project, tests):
        found.add_gate("test", _unittest(project, tests[0], f"{programs}python"), tests[0])
    elif tests or (config and (elsewhere or not tested_apart)):
        ignored = "" if testpaths(project) else _ignoring(tested_apart)
        tools += _add_pytest(
            project, found, programs, _lone_file_argument(tests) or ignored, config or tests[0]
        )
    return found, tools


def _pytest_config(project: ProjectFiles) -> str | None:
    return config_file(project, "pytest", _INI_FILES) or project.first("pytest.ini", "pytest.toml")


def _ignoring(folders: Iterable[str]) -> str:
    return "".join(f" {shlex.quote(f'--ignore={folder}')}" for folder in folders)


def _add_pytest(project: ProjectFiles, found: Findings, programs: str, places: str, source: str) -> list[str]:
    """Adds a pytest gate, and returns the tools that it needs.

    pytest runs unittest's tests too, and can write a report. `python -m` lets tests import from the root.
    """
    config = _pytest_config(project)
    has_coverage = bool(config and "--cov" in project.text(config))
    coverage = _coverage(has_coverage) if project.with_coverage else ""
    run = f"{_import_path(project)}{programs}python -m pytest --junitxml={JUNIT}{places}{coverage}"
    found.add_gate("test", run, source)
    return ["pytest", "pytest-cov"] if has_coverage or coverage else ["pytest"]


def testpaths(project: ProjectFiles) -> list[str]:
    """The existing paths that pytest's `testpaths` setting names."""
    table = project.toml("pyproject.toml").at("tool", "pytest")
    tables = (table.at("ini_options"), table, project.toml("pytest.toml").at("pytest"))
    globs = [
        place for each in tables for place in each.at("testpaths").texts or each.at("testpaths").text.split()
    ]
    for name in _INI_FILES:
        if listed := re.search(r"(?m)^testpaths *[=:](.*(?:\n[ \t]+\S.*)*)", project.text(name)):
            globs += listed[1].split()
    inner = (each for each in globs if not Path(each).is_absolute())
    places = [
        path for each in inner for path in (project.root.glob(each) if "*" in each else [project.root / each])
    ]
    return sorted(path.relative_to(project.root).as_posix() for path in places if path.exists())


def _coverage(is_on_already: bool) -> str:
    """pytest's coverage flags.

    The project's threshold applies only if it already measures coverage.
    """
    return f"{'' if is_on_already else ' --cov --cov-fail-under=0'} --cov-report=lcov:{COVERAGE}"


def _test_files(root: Path, deep: bool) -> list[str]:
    """The test files in the usual places. `deep` also searches src/ and the packages at the top."""
    places = [f"{folder}/**/" for folder in _TEST_FOLDERS] + [""]
    if deep:
        places += ["src/**/", *(f"{init.parent.name}/**/" for init in sorted(root.glob("[!.]*/__init__.py")))]
    patterns = [place + name for place in places for name in ("test_*.py", "*_test.py")]
    for group in (
        patterns,
        [f"{place}{name}" for place in ("", "tests/") for name in ("tests.py", "test.py")],
    ):
        if paths := [path for pattern in group for path in sorted(root.glob(pattern))]:
            return [path.relative_to(root).as_posix() for path in paths]
    return []


def _lone_file_argument(tests: list[str]) -> str:
    """The argument for a lone tests.py, which pytest doesn't find by itself. Otherwise ""."""
    lone = tests and Path(tests[0]).name in ("tests.py", "test.py")
    return f" {tests[0]}" if lone else ""


def _only_unittest(project: ProjectFiles, tests: list[str]) -> bool:
    """Whether unittest would find every test. If so, nothing needs installing."""
    one_folder = len({Path(test).parent for test in tests}) == 1
    return one_folder and all(
        Path(test).name.startswith("test")
        and "unittest" in (text := project.text(test))
        and not re.search(r"(?m)pytest|^(?:async )?def test|^class Test\w*:", text)
        for test in tests
    )


def _has_load_tests(project: ProjectFiles, tests: list[str]) -> bool:
    """Whether the tests need unittest's `load_tests` hook, as for doctests. pytest ignores that hook."""
    has_hook = any(re.search(r"(?m)^def load_tests\(", project.text(test)) for test in tests)
    return has_hook and _only_unittest(project, tests)


def _unittest(project: ProjectFiles, test: str, python: str = "python3") -> str:
    folder = Path(test).parent.as_posix()
    start = "" if folder == "." else f" -s {shlex.quote(folder)}"
    top = " -t ." if start and project.first(f"{folder}/__init__.py") else ""
    return f"{_import_path(project)}{python} -m unittest discover -v{start}{top}"


def _import_path(project: ProjectFiles) -> str:
    """The variable that makes src/ importable if nothing installs it. Otherwise ""."""
    installed = project.first("setup.py") or project.toml("pyproject.toml").at("build-system")
    installed = installed or project.toml("pyproject.toml").at("project")
    return "PYTHONPATH=src " if not installed and any(project.root.glob("src/**/*.py")) else ""
