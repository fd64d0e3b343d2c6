"""Python's gates. Which packages they need, and how those are installed, is in `python_setup`."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from crewline.crew.detect.packages import needed, paths
from crewline.crew.detect.project import COVERAGE, JUNIT, Found, ProjectFiles, within
from crewline.crew.detect.python_setup import MANIFESTS, add_setup
from crewline.crew.detect.python_workspace import Workspace
from crewline.crew.detect.tree import inside, is_aside, is_sample, nearest, relative
from crewline.model.text import typed

_TEST_FOLDERS = ("tests", "test", "testing")
_INI_FILES = ("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg")
_SHARED = (*MANIFESTS, "uv.lock", "uv.toml", ".python-version", "conftest.py", "pytest.toml", *_INI_FILES)


def detect(project: ProjectFiles) -> Found | None:
    for above, folder in project.above():
        if folder in (workspace := Workspace(above)).members:
            found, tools = _package(project, [], f"{relative('.venv', folder)}/bin/")
            add_setup(workspace, found, tools)
            found.setup = within(relative(".", folder), found.setup)
            found.source = above.named(found.source)
            return found
    manifest, workspace = project.first(*MANIFESTS), Workspace(project)
    if manifest is None and not _test_files(project.root, deep=False):
        return None
    apart = _tested_apart(workspace)
    # Only the .venv at the repository's top is on a gate's PATH.
    programs = ".venv/bin/" if project.folder != "." or project.above() else ""
    found, tools = _package(project, apart, programs)
    found.needs = needed(".", workspace.needs)
    found.claims = [
        folder
        for folder in project.tree.folders_with(*MANIFESTS)
        if folder in workspace.members or not nearest(folder, apart)
    ]
    for folder in apart:
        if folder in workspace.members:
            inner = [each for each in apart if each != folder and inside(each, folder)]
            tools += _add_member(workspace, found, folder, inner, programs)
    if manifest or tools:
        add_setup(workspace, found, list(dict.fromkeys(tools)))
    return found


def _add_member(
    workspace: Workspace, found: Found, folder: str, inner: list[str], programs: str
) -> list[str]:
    """`inner` are the packages inside this one. Returns the packages that its gates need."""
    project, package = workspace.project, workspace.project.under(folder)
    apart = [relative(each, folder) for each in inner]
    member, tools = _package(package, apart, f"{relative('.venv', folder)}/bin/")
    globs = paths(project, folder, workspace.needs, _SHARED)
    settled = {gate.name for gate, _ in found.gates} - {"test"}  # the root's linters look everywhere
    if _pytest_config(project) and not (_pytest_config(package) or package.first("manage.py")):
        # The root's settings are written for a pytest that starts there.
        from_root, places = Found("pyproject.toml"), f" {shlex.quote(folder)}{_ignoring(inner)}"
        tools += _add_pytest(project, from_root, programs, places, "pyproject.toml")
        found.add(folder, from_root, globs, runs_there=False)
        settled.add("test")
    member.gates = [(gate, source) for gate, source in member.gates if gate.name not in settled]
    found.add(folder, member, globs)
    return tools


def _tested_apart(workspace: Workspace) -> list[str]:
    """The packages below whose tests get a gate of their own."""
    project, confined = workspace.project, testpaths(workspace.project)

    def is_package(files: ProjectFiles) -> bool:
        pyproject = files.toml("pyproject.toml")
        return bool(pyproject.at("project") or pyproject.at("tool", "poetry") or files.first("setup.py"))

    def stands_alone(folder: str) -> bool:
        if folder in workspace.members:
            return not is_sample(folder)
        if (
            is_aside(folder)
            or project.first(f"{folder}/__init__.py")
            or not project.tree.tests_in(folder, "python")
        ):
            return False
        has_needs = project.first(f"{folder}/requirements.txt") and not is_package(project)
        return bool(has_needs) or is_package(project.under(folder))

    below = [each for each in project.tree.folders_with(*MANIFESTS) if each != "." and stands_alone(each)]
    owners = {nearest(file, below) for file in project.tree.tests_in(".", "python")}
    return [
        each
        for each in below
        if each in owners and not any(inside(each, place) or inside(place, each) for place in confined)
    ]


def _package(project: ProjectFiles, apart: list[str], programs: str) -> tuple[Found, list[str]]:
    """Its gates, and the packages that they need. `programs` is the folder of those, if not on PATH."""
    manifest = project.first(*MANIFESTS)
    tests = [
        file for file in _test_files(project.root, deep=manifest is not None) if not nearest(file, apart)
    ]
    elsewhere = [file for file in project.tree.tests_in(".", "python") if not nearest(file, apart)]
    if not tests and manifest:
        tests = [file for file in elsewhere if project.folder != "." or "/tests/" in file]
    found = Found(manifest or next(iter(tests), "."))
    tools = _add_linters(project, found, programs)
    config = _pytest_config(project)
    if project.first("manage.py") and not config:
        found.gate("test", f"{programs}python manage.py test -v 2", "manage.py")
    elif tests and manifest is None and not config and not apart and _only_unittest(project, tests):
        found.gate("test", _unittest(project, tests[0]), tests[0])
    elif tests and not config and not apart and _has_load_tests(project, tests):
        found.gate("test", _unittest(project, tests[0], f"{programs}python"), tests[0])
    elif tests or (config and (elsewhere or not apart)):
        ignored = "" if testpaths(project) else _ignoring(apart)
        tools += _add_pytest(project, found, programs, _named(tests) or ignored, config or tests[0])
    return found, tools


def _pytest_config(project: ProjectFiles) -> str | None:
    return _configured(project, "pytest", _INI_FILES) or project.first("pytest.ini", "pytest.toml")


def _ignoring(folders: Iterable[str]) -> str:
    return "".join(f" {shlex.quote(f'--ignore={folder}')}" for folder in folders)


def _add_pytest(project: ProjectFiles, found: Found, programs: str, places: str, source: str) -> list[str]:
    """pytest runs unittest's tests too, and can write a report. `-m` lets them import from the root."""
    config = _pytest_config(project)
    has_coverage = bool(config and "--cov" in project.text(config))
    coverage = _coverage(has_coverage) if project.with_coverage else ""
    run = f"{_import_path(project)}{programs}python -m pytest --junitxml={JUNIT}{places}{coverage}"
    found.gate("test", run, source)
    return ["pytest", "pytest-cov"] if has_coverage or coverage else ["pytest"]


def testpaths(project: ProjectFiles) -> list[str]:
    """The places to which pytest's settings confine it."""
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
    """A goal in the settings must hold the gate only if it did so before."""
    return f"{'' if is_on_already else ' --cov --cov-fail-under=0'} --cov-report=lcov:{COVERAGE}"


def _test_files(root: Path, deep: bool) -> list[str]:
    """With no manifest to say that this is Python, only the usual places count."""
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


def _named(tests: list[str]) -> str:
    """pytest doesn't find a lone tests.py by itself."""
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
    """pytest ignores that hook of unittest's, and so the doctests and others that it adds."""
    has_hook = any(re.search(r"(?m)^def load_tests\(", project.text(test)) for test in tests)
    return has_hook and _only_unittest(project, tests)


def _unittest(project: ProjectFiles, test: str, python: str = "python3") -> str:
    folder = Path(test).parent.as_posix()
    start = "" if folder == "." else f" -s {shlex.quote(folder)}"
    top = " -t ." if start and project.first(f"{folder}/__init__.py") else ""
    return f"{_import_path(project)}{python} -m unittest discover -v{start}{top}"


def _import_path(project: ProjectFiles) -> str:
    """A src/ folder that nothing installs."""
    installed = project.first("setup.py") or project.toml("pyproject.toml").at("build-system")
    installed = installed or project.toml("pyproject.toml").at("project")
    return "PYTHONPATH=src " if not installed and any(project.root.glob("src/**/*.py")) else ""


def _configured(project: ProjectFiles, tool: str, ini_files: tuple[str, ...] = ()) -> str | None:
    """The file that holds this tool's settings."""
    if project.toml("pyproject.toml").at("tool", tool):
        return "pyproject.toml"
    section = rf"(?m)^\[(?:tool:)?{tool}\]"
    return next((name for name in ini_files if re.search(section, project.text(name))), None)


def formatter(project: ProjectFiles) -> str | None:
    """The program of its gate `format`."""
    found = Found(".")
    _add_linters(project, found, "")
    return next((typed(gate.run).split()[0] for gate, _ in found.gates if gate.name == "format"), None)


def _add_linters(project: ProjectFiles, found: Found, programs: str) -> list[str]:
    """Returns the packages that they need."""
    tools = []
    own_file = project.first("ruff.toml", ".ruff.toml")
    ruff = project.toml(own_file) if own_file else project.toml("pyproject.toml").at("tool", "ruff")
    if config := own_file or _configured(project, "ruff"):
        # With `fix = true` in the project's settings, a plain check would mend the gate's copy and pass.
        check = f"{programs}ruff check --no-fix ." if ruff.at("fix") else f"{programs}ruff check ."
        found.gate("lint", check, config, fix=f"{programs}ruff check --fix .")
        tools.append("ruff")
    elif config := _configured(project, "flake8", (".flake8", "setup.cfg", "tox.ini")):
        found.gate(
            "lint", f"git ls-files -z '*.py' | xargs -0 {programs}flake8", config
        )  # it would walk into .venv
        tools.append("flake8")
    if ruff.at("format"):
        found.gate(
            "format",
            f"{programs}ruff format --check .",
            own_file or "pyproject.toml",
            fix=f"{programs}ruff format .",
        )
    elif config := _configured(project, "black"):
        found.gate("format", f"{programs}black --check .", config, fix=f"{programs}black .")
        tools.append("black")
    if config := _configured(project, "mypy", ("mypy.ini", ".mypy.ini", "setup.cfg")):
        if config == "pyproject.toml":
            keys = project.toml(config).at("tool", "mypy").names
        else:
            keys = re.findall(
                r"(?m)^(\w+) *=", project.text(config).partition("[mypy]")[2].partition("\n[")[0]
            )
        target = " src" if (project.root / "src").is_dir() else " ."
        has_target = {"files", "packages", "modules"} & set(keys)
        found.gate("types", f"{programs}mypy{'' if has_target else target}", config)
        tools.append("mypy")
    return tools
