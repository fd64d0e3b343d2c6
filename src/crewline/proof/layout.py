"""Which files are tests, and which decide how tests run, in the usual layouts."""

import re
import sys

from crewline.model.globs import matches
from crewline.model.settings import Settings

_SCRIPT = r"\.[cm]?[jt]sx?"
_TEST_MODULE = re.compile(
    r"(^|/)(test_[^/]*\.\w+|[^/]*_(test|spec)\.\w+|tests?\.(py|rs|sh)|tests_[^/]*\.py"
    rf"|([^/]*[.-](test|spec)|test|test-[^/]*){_SCRIPT}|[^/]*Tests?\.(php|java|kt)|[^/]*\.(bats|phpt))$"
)
_TEST_FILES = (
    *("test/", "tests/", "Tests/", "/testing/", "/spec/", "/e2e/", "/fixtures/", "testdata/", "test_data/"),
    *("__tests__/", "__mocks__/", "__snapshots__/", "__fixtures__/", "*.snap", "*.snapshot", "*.golden"),
)
_HARNESS = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("sitecustomize.py", "usercustomize.py", "sitecustomize/", "*.pth", "entry_points.txt", "*.pyc"),
    *(
        "jest.config.*",
        "jest.setup.*",
        "setupTests.*",
        "vitest.*.*",
        "vite.config.*",
        ".mocharc*",
        ".babelrc*",
    ),
    *("babel.config.*", ".npmrc", ".yarnrc*", "node_modules/", ".venv/", "/vendor/bin/", "go.work"),
    *("**/.cargo/config*", "**/.config/nextest.toml", "phpunit*.xml*", "phpunit*.dist*", ".mvn/", "mvnw"),
)
_RUNNER_MODULES = {"pytest", "_pytest", "pluggy", "iniconfig", "nose2", "coverage", "xdist", "py"}
_TOP_MODULE = re.compile(r"(?:src/|lib/)?(\w+)(?:\.py|/__init__\.py|/__main__\.py)")


def is_test_module(path: str) -> bool:
    """By its name, a runner would collect it."""
    return bool(_TEST_MODULE.search(path))


def is_test_file(path: str, settings: Settings) -> bool:
    """Helpers, fixtures and expected outputs too."""
    return matches(["*" if is_test_module(path) else "", *_TEST_FILES, *settings.test_files], path)


def is_harness_file(path: str, settings: Settings) -> bool:
    return matches([*_HARNESS, *settings.harness_files], path)


def shadows_runner(path: str) -> bool:
    """For a new file: Python would import it in place of the runner, or of what the runner needs."""
    found = _TOP_MODULE.fullmatch(path)
    return bool(found and found[1] != "test" and found[1] in _RUNNER_MODULES | sys.stdlib_module_names)
