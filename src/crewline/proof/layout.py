"""Which files are tests, and which decide how tests run, in the usual layouts."""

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
_HOLDS_TESTS = re.compile(r"def test|unittest|pytest|\bassert|\b(test|it|describe|expect)[.(]")
_HARNESS = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini", "noxfile.py"),
    *("sitecustomize.py", "usercustomize.py", "sitecustomize/", "*.pth", "entry_points.txt", "*.pyc"),
    *("jest.config.*", "jest.setup.*", "setupTests.*", "vitest.*.*", "vite.config.*", ".mocharc*"),
    *(".babelrc*", "babel.config.*", ".npmrc", ".yarnrc*", "node_modules/", ".venv/", "go.work"),
    *("/vendor/bin/", "/vendor/phpunit/", "/vendor/**/testify/", "phpunit*.xml*", "phpunit*.dist*"),
    *("**/.cargo/config*", "**/.config/nextest.toml", ".mvn/", "mvnw"),
)
# Projects use these names for modules of their own, and no runner needs the standard ones.
_FREE_NAMES = {
    *("test", "calendar", "statistics", "secrets", "profile", "fractions", "sched", "mailbox", "graphlib"),
    *("wave", "chunk", "trace", "queue", "colorsys", "pipes", "crypt"),
}
_RUNNER_MODULES = {"pytest", "_pytest", "pluggy", "iniconfig", "nose2", "coverage", "xdist", "py"}
_TOP_MODULE = re.compile(r"(?:src/|lib/)?(\w+)(?:\.py|/__init__\.py|/__main__\.py)")


def is_test_module(path: str) -> bool:
    """By its name, a runner would collect it."""
    return bool(_TEST_MODULE.search(path)) and "src/main/" not in path


def is_test_file(path: str, settings: Settings) -> bool:
    """Helpers, fixtures and expected outputs too."""
    return _is_among(_TEST_FILES, settings.test_files, path, settings, is_test_module(path))


def may_be_product(path: str, text: str, settings: Settings) -> bool:
    """Only its name speaks for a test."""
    is_placed = _is_among(_TEST_FILES, settings.test_files, path, settings)
    return bool(re.search(rf"(\.py|{_SCRIPT})$", path)) and not (is_placed or _HOLDS_TESTS.search(text))


def is_harness_file(path: str, settings: Settings) -> bool:
    return _is_among(_HARNESS, settings.harness_files, path, settings)


def spellings(path: str, settings: Settings) -> list[str]:
    """A file's name from the top, and from each folder that a gate starts in."""
    folders = {gate.dir for gate in settings.gates if gate.dir and is_inside(gate.dir, path)}
    return [path, *(path.removeprefix(f"{folder}/") for folder in folders)]


def _is_among(
    usual: tuple[str, ...], own: list[str], path: str, settings: Settings, is_known: bool = False
) -> bool:
    """The usual layout holds in each package too. The project's own globs have the last word."""
    is_known = is_known or any(matches(usual, each) for each in spellings(path, settings)[1:])
    return matches(["*" if is_known else "", *usual, *own], path)


def shadows_runner(path: str) -> bool:
    """For a new file: Python would import it in place of the runner, or of what the runner needs."""
    found = _TOP_MODULE.fullmatch(path)
    return bool(
        found and found[1] not in _FREE_NAMES and found[1] in _RUNNER_MODULES | sys.stdlib_module_names
    )


def is_dotenv(path: str) -> bool:
    """A file of one machine's variables, and not a sample of one."""
    return bool(
        re.search(r"(^|/)\.env(\.(?![\w.]*(example|sample|template|dist|default|test|schema))[\w.]+)?$", path)
    )
