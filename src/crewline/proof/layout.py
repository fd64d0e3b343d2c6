"""Tells test files and harness files from code.

It knows the usual layouts of pytest, unittest, Jest, Vitest, node:test, Go, Cargo, PHPUnit and Maven. The
settings `test_files` and `harness_files` add to them.
"""

import re
import sys

from crewline.model.globs import matches
from crewline.model.packages import is_inside
from crewline.model.settings import Settings

_SCRIPT = r"\.[cm]?[jt]sx?"
_TEST_MODULE = re.compile(
    r"(^|/)(test_[^/]*\.(?!go$)\w+|[^/]*_test\.\w+|tests?\.(py|rs|sh)|tests_[^/]*\.py|[^/]*_spec\.(rb|lua)"
    rf"|([^/]*[._-](test|spec)|test|test-[^/]*){_SCRIPT}|[^/]*Tests?\.(php|java|kt)|[^/]*\.(bats|phpt))$"
)
_TEST_FILES = (
    *("test/", "tests/", "Tests/", "/testing/", "/e2e/", "/fixtures/", "testdata/", "test[_-]data/"),
    *("/spec/**/*.rb", "/spec/**/*.[jt]s", "/spec/fixtures/", "/spec/support/"),
    *("testutil*", "test[_-]util*", "testhelper*", "test[_-]helper*", "testUtil*", "testHelper*"),
    *("__tests__/", "__mocks__/", "__snapshots__/", "__fixtures__/", "*.snap", "*.snapshot", "*.golden"),
    *("*.expected", "*.approved.*", "*.doctest"),
)
_CONTAINS_TESTS = re.compile(r"def test|unittest|pytest|\bassert|\b(test|it|describe|expect)[.(]")
_HARNESS = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("sitecustomize.py", "usercustomize.py", "sitecustomize/", "*.pth", "entry_points.txt", "*.pyc"),
    *("jest.config.*", "jest.setup.*", "setupTests.*", "vitest.*.*", "vite.config.*", ".mocharc*"),
    *(".babelrc*", "babel.config.*", ".npmrc", ".yarnrc*", "node_modules/", ".venv/", "go.work"),
    *("/vendor/bin/", "/vendor/phpunit/", "/vendor/**/testify/", "phpunit*.xml*", "phpunit*.dist*"),
    *("**/.cargo/config*", "**/.config/nextest.toml", ".mvn/", "mvnw"),
)
# Standard modules that no runner needs, and whose names projects often use for their own modules.
_FREE_NAMES = {
    *("test", "calendar", "statistics", "secrets", "profile", "fractions", "sched", "mailbox", "graphlib"),
    *("wave", "chunk", "trace", "queue", "colorsys", "pipes", "crypt"),
}
_RUNNER_MODULES = {"pytest", "_pytest", "pluggy", "iniconfig", "nose2", "coverage", "xdist", "py"}
_DOTENV = re.compile(r"(^|/)\.env(\.(?![\w.]*(example|sample|template|dist|default|test|schema))[\w.]+)?$")
_TOP_MODULE = re.compile(r"(?:src/|lib/)?(\w+)(?:\.py|/__init__\.py|/__main__\.py)")


def is_test_module(path: str) -> bool:
    """Whether a runner would collect this file, going by its name."""
    return bool(_TEST_MODULE.search(path)) and "src/main/" not in path


def is_test_file(path: str, settings: Settings) -> bool:
    """Whether the file is a test module, or a helper, fixture or expected output of tests."""
    return _matches_layout(_TEST_FILES, settings.test_files, path, settings, is_test_module(path))


def may_be_product(path: str, text: str, settings: Settings) -> bool:
    """Whether only its name marks this file as a test: it contains no test, and is in no test folder."""
    is_in_test_folder = _matches_layout(_TEST_FILES, settings.test_files, path, settings)
    is_importable = bool(re.search(rf"(\.py|{_SCRIPT})$", path))
    return is_importable and not is_in_test_folder and not _CONTAINS_TESTS.search(text)


def is_harness_file(path: str, settings: Settings) -> bool:
    return _matches_layout(_HARNESS, settings.harness_files, path, settings)


def is_test_or_harness(path: str, settings: Settings) -> bool:
    return is_test_file(path, settings) or is_harness_file(path, settings)


def spellings(path: str, settings: Settings) -> list[str]:
    """The file's path from the top of the repository, and from each folder that a gate starts in."""
    folders = {gate.dir for gate in settings.gates if gate.dir and is_inside(gate.dir, path)}
    return [path, *(path.removeprefix(f"{folder}/") for folder in folders)]


def _matches_layout(
    usual: tuple[str, ...], own: list[str], path: str, settings: Settings, is_known: bool = False
) -> bool:
    """Match the `usual` globs, from the top and from each package.

    The project's `own` globs override them.
    """
    is_known = is_known or any(matches(usual, each) for each in spellings(path, settings)[1:])
    return matches(["*" if is_known else "", *usual, *own], path)


def shadows_runner(path: str) -> bool:
    """Whether Python would import this new file in place of the runner, or of a module that it needs."""
    found = _TOP_MODULE.fullmatch(path)
    return bool(found and found[1] in (_RUNNER_MODULES | sys.stdlib_module_names) - _FREE_NAMES)


def is_dotenv(path: str) -> bool:
    """Whether this is a real .env file, and not a sample such as .env.example."""
    return bool(_DOTENV.search(path))
