"""Python's gates. Which packages they need, and how those are installed, is in `python_setup`."""

import re
import shlex
from glob import glob
from pathlib import Path

from crewline.crew.detect.project import COVERAGE, JUNIT, Found, ProjectFiles
from crewline.crew.detect.python_setup import MANIFESTS, add_setup

_TEST_FOLDERS = ("tests", "test", "testing")
_INI_FILES = ("pytest.ini", ".pytest.ini", "tox.ini", "setup.cfg")


def detect(project: ProjectFiles) -> Found | None:
    manifest = project.first(*MANIFESTS)
    tests = _test_files(project.root, deep=manifest is not None)
    if manifest is None and not tests:
        return None
    found = Found(manifest or tests[0])
    tools = _add_linters(project, found)

    config = _configured(project, "pytest", _INI_FILES) or project.first("pytest.ini", "pytest.toml")
    if project.first("manage.py") and not config:
        found.gate("test", "python manage.py test -v 2", "manage.py")
    elif manifest is None and not config and _only_unittest(project, tests):
        found.gate("test", _unittest(project, tests[0]), tests[0])
    elif tests or config:
        # pytest runs unittest's tests too, and can write a report. `-m` lets them import from the root.
        source = config or tests[0]
        has_coverage = bool(config and "--cov" in project.text(config))
        coverage = _coverage(has_coverage) if project.with_coverage else ""
        run = f"{_import_path(project)}python -m pytest --junitxml={JUNIT}{_named(tests)}{coverage}"
        found.gate("test", run, source)
        tools.append("pytest")
        if has_coverage or coverage:
            tools.append("pytest-cov")
    if manifest or tools:
        add_setup(project, found, tools)
    return found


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
    return [
        Path(path).as_posix()
        for each in globs
        for path in sorted(glob(each, root_dir=project.root, recursive=True))
    ]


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


def _unittest(project: ProjectFiles, test: str) -> str:
    folder = Path(test).parent.as_posix()
    start = "" if folder == "." else f" -s {shlex.quote(folder)}"
    top = " -t ." if start and project.first(f"{folder}/__init__.py") else ""
    return f"{_import_path(project)}python3 -m unittest discover -v{start}{top}"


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


def _add_linters(project: ProjectFiles, found: Found) -> list[str]:
    """Returns the packages that they need."""
    tools = []
    own_file = project.first("ruff.toml", ".ruff.toml")
    ruff = project.toml(own_file) if own_file else project.toml("pyproject.toml").at("tool", "ruff")
    if config := own_file or _configured(project, "ruff"):
        # With `fix = true` in the project's settings, a plain check would mend the gate's copy and pass.
        check = "ruff check --no-fix ." if ruff.at("fix") else "ruff check ."
        found.gate("lint", check, config, fix="ruff check --fix .")
        tools.append("ruff")
    elif config := _configured(project, "flake8", (".flake8", "setup.cfg", "tox.ini")):
        found.gate("lint", "git ls-files -z '*.py' | xargs -0 flake8", config)  # it would walk into .venv
        tools.append("flake8")
    if ruff.at("format"):
        found.gate("format", "ruff format --check .", own_file or "pyproject.toml", fix="ruff format .")
    elif config := _configured(project, "black"):
        found.gate("format", "black --check .", config, fix="black .")
        tools.append("black")
    if config := _configured(project, "mypy", ("mypy.ini", ".mypy.ini", "setup.cfg")):
        if config == "pyproject.toml":
            keys = project.toml(config).at("tool", "mypy").names
        else:
            keys = re.findall(
                r"(?m)^(\w+) *=", project.text(config).partition("[mypy]")[2].partition("\n[")[0]
            )
        target = " src" if (project.root / "src").is_dir() else " ."
        found.gate(
            "types", "mypy" if {"files", "packages", "modules"} & set(keys) else f"mypy{target}", config
        )
        tools.append("mypy")
    return tools
