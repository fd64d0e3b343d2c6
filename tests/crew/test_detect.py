import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crewline.crew.detect import Detected, detect
from crewline.crew.detect.write import render_settings
from crewline.crew.load import load_crew
from crewline.model.errors import BadInput
from crewline.model.habits import GitSettings
from crewline.model.settings import Gate, Settings
from crewline.model.syntax.forms import fill
from crewline.model.syntax.yamltext import parse

GIT = GitSettings(subject="{{ subject }}")

PYTEST = 'python -m pytest --junitxml="$CREWLINE_JUNIT"'
PACKAGE = "[build-system]\n[project]\nname = 'x'\n"
A_TEST = {"tests/test_x.py": "def test_x(): pass"}
UNITTEST = "import unittest, shop\nclass T(unittest.TestCase):\n    def test_x(self): assert shop.OK\n"


def package_json(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.fixture
def found(root, write):
    def found(files):
        write(files)
        return detect(root)

    return found


def runs(detected):
    return {gate.name: gate.run for gate in detected.gates}


@pytest.mark.parametrize(
    ("files", "ending"),
    [
        ({}, "install -q pytest"),
        (
            {"requirements.txt": "", "requirements-dev.txt": "pytest==8"},
            "-r requirements.txt -r requirements-dev.txt",
        ),
        (
            {"pyproject.toml": PACKAGE + "optional-dependencies = {test = ['pytest'], dev = []}"},
            "-e '.[test]'",
        ),
        (
            {
                "pyproject.toml": PACKAGE
                + "[dependency-groups]\ntests = ['pytest']\nlint = ['ruff==1']\n[tool.ruff]"
            },
            "'pip>=25.1' && pip install -q --group=tests ruff==1 && pip install -q -e .",
        ),
        ({"setup.py": "more = {'tests': ['pytest']}\nsetup(extras_require=more)"}, "-e '.[tests]'"),
        ({"setup.py": "", "setup.cfg": "[options.extras_require]\ntesting =\n  pytest"}, "-e '.[testing]'"),
        (
            {"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  mock\n  py27: six\n  -r{toxinidir}/x"},
            "install -q mock pytest && pip install -q -e .",
        ),
        ({"pyproject.toml": "[project]\ndependencies = ['flask']"}, "install -q flask pytest"),
        (
            {
                "pyproject.toml": PACKAGE + "[tool.poetry.group.dev.dependencies]\npytest = '^8.1'",
                "poetry.lock": "",
            },
            "'pytest>=8.1' && pip install -q -e .",
        ),
    ],
)
def test_pip_installs_what_the_tests_need(found, files, ending):
    detected = found(A_TEST | files)
    assert detected.setup.startswith("python3 -m venv .venv && ")
    assert detected.setup.replace(".venv/bin/python -m ", "").endswith(ending)
    assert runs(detected)["test"] == PYTEST


@pytest.mark.parametrize(
    ("program", "command"),
    [
        ("uv", "uv sync -q --frozen --group=test"),
        ("poetry", "poetry install -q --no-interaction --with=test"),
    ],
)
def test_a_lock_file_picks_the_installer(found, on_path, program, command):
    on_path(program)
    files = {"pyproject.toml": PACKAGE + "[dependency-groups]\ntest = ['pytest']", f"{program}.lock": ""}
    assert found(A_TEST | files).setup.endswith(command)


@pytest.mark.parametrize("more", [{"shop.py": "OK = 1"}, {"src/shop.py": "OK = 1", "tests/__init__.py": ""}])
def test_a_bare_unittest_folder_runs_with_nothing_installed(found, root, more):
    detected = found({"tests/test_x.py": UNITTEST} | more)
    assert detected.setup is None
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
    done = subprocess.run(
        runs(detected)["test"], shell=True, cwd=root, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0 and "T.test_x) ... ok" in done.stderr


@pytest.mark.parametrize(
    ("files", "setup", "test"),
    [
        (package_json(test="jest") | {"package-lock.json": ""}, "npm ci", "npm test -- --verbose"),
        (package_json(test="tsc && vitest"), "npm install --no-package-lock", "npm test -- --run --reporter"),
        (
            package_json(test="vitest run") | {"pnpm-lock.yaml": ""},
            "pnpm install --frozen",
            "pnpm test --reporter",
        ),
        (package_json(test="node --test t/") | {"yarn.lock": ""}, "yarn install --frozen", "NODE_OPTIONS="),
        (
            package_json(test="ava") | {"yarn.lock": "", ".yarnrc.yml": ""},
            "yarn install --immutable",
            "yarn test",
        ),
        ({"go.mod": ""}, "go mod download", "go test ./..."),
        ({"Cargo.toml": ""}, "cargo fetch", "cargo test --workspace"),
        (
            {"composer.json": '{"require-dev": {"phpunit/phpunit": "*"}}'},
            "composer install",
            "vendor/bin/phpunit --log-junit",
        ),
        ({"pom.xml": "", "mvnw": ""}, "", "sh ./mvnw -B -q test"),
        ({"Makefile": "lint := no\nall check: x\n\ttrue\n"}, "", "make check"),
    ],
)
def test_other_ecosystems_get_a_test_gate_and_no_linter(found, files, setup, test):
    detected = found(files)
    assert (detected.setup or "").startswith(setup)
    [gate] = detected.gates
    assert gate.name == "test" and gate.run.startswith(test)


def test_a_mixed_project_round_trips(found, root, write, on_path):
    on_path("codex")
    detected = found(
        A_TEST
        | package_json(test="node --test", lint="eslint .")
        | {"ruff.toml": "", "Makefile": "test:\nlint:\n", ".pre-commit-config.yaml": "", ".env": "KEY=1"}
    )
    assert list(runs(detected)) == ["lint", "lint-node", "pre-commit", "test", "test-node"]
    assert [gate.fix for gate in detected.gates[:2]] == ["ruff check --fix .", "npm run lint -- --fix"]
    assert "gate lint: ruff check . (from ruff.toml)" in detected.notes

    text = render_settings(detected, red={"lint"}, sandbox_none=True)
    assert "# carry: [.env]" in text and "# - name: lint\n" in text
    write({".ai/crewline.yaml": text})
    expected = Settings(
        backend="codex",
        setup=detected.setup,
        gates=detected.gates[1:],
        sandbox="none",
        git=GIT,
        review="auto",
    )
    assert load_crew(root).settings == expected


def test_nothing_to_find(found):
    detected = found(package_json(test='echo "Error: no test specified" && exit 1'))
    assert detected.gates == []
    assert any("no tests found" in note for note in detected.notes)
    assert fill(Settings, parse(render_settings(Detected(), set(), False), "f")) == Settings(
        git=GIT, review="auto"
    )


def test_a_broken_manifest_is_named(found):
    with pytest.raises(BadInput, match=r"^package\.json: .*line 1"):
        found({"package.json": "{"})


COMMANDS = st.lists(st.sampled_from([*"a :#'\"\\\n-[~é", " && ", "null"]), min_size=1, max_size=6).map(
    "".join
)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(COMMANDS, COMMANDS)
def test_any_command_is_written_so_that_it_loads_back(setup, run):
    detected = Detected(setup=setup, gates=[Gate(name="a", run=run, fix=[setup, run])])
    assert fill(
        Settings, parse(render_settings(detected, set(), False), "f")
    ) == detected.settings().model_copy(update={"git": GIT, "review": ["auto"]})


def test_tests_that_only_unittest_would_load_are_run_by_it(found):
    hook = "def load_tests(loader, tests, ignore):\n    return tests\n"
    files = {"pyproject.toml": PACKAGE, "tests/__init__.py": "", "tests/test_x.py": UNITTEST + hook}
    assert runs(found(files))["test"] == "python -m unittest discover -v -s tests -t ."
