import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crewline.crew.detect import detect
from crewline.crew.detect.packages import dependencies_of
from crewline.crew.detect.test_folders import untested_folders
from crewline.model.globs import matches

REAL_PATH = os.environ["PATH"]
PYTEST = '.venv/bin/python -m pytest --junitxml="$CREWLINE_JUNIT"'


def package(name="root", needs=(), test=None, build=None, **more):
    scripts = {key: value for key, value in {"test": test, "build": build}.items() if value}
    return json.dumps({"name": name, "scripts": scripts, "dependencies": dict.fromkeys(needs, "*"), **more})


def pyproject(name, *needs):
    return f"[build-system]\n[project]\nname = '{name}'\ndependencies = {list(needs)}\n"


def crate(name, *needs):
    return f"[package]\nname = '{name}'\n[dependencies]\n" + "\n".join(needs)


def pom(name, *needs, modules=()):
    listed = "".join(f"<module>{each}</module>" for each in modules)
    needed = "".join(f"<dependency><artifactId>{each}</artifactId></dependency>" for each in needs)
    return f"<project><artifactId>{name}</artifactId>{listed}<dependencies>{needed}</dependencies></project>"


def node(test=None, runner="mocha", **top):
    return {
        "package.json": package(test=test, **(top or {"workspaces": ["core", "app", "other", "examples/*"]})),
        "core/package.json": package("core", test=runner),
        "app/package.json": package("app", ["core"], test=runner),
        "other/package.json": package("other", test=runner),
        "examples/x/package.json": package("x", test="mocha"),
    }


def each_has(file, text=""):
    return {f"{folder}/{file}": text for folder in ("core", "app", "other")}


UV = each_has("tests/test_x.py") | {
    "uv.lock": "",
    "pyproject.toml": "[tool.uv.workspace]\nmembers = ['*']\n",
    "core/pyproject.toml": pyproject("my_core"),
    "app/pyproject.toml": pyproject("app", "My-Core>=1"),
    "other/pyproject.toml": pyproject("other"),
}
MAVEN = each_has("src/test/java/XTest.java") | {
    "pom.xml": pom("top", modules=["core", "app", "other"]),
    "core/pom.xml": pom("core"),
    "app/pom.xml": pom("app", "core"),
    "other/pom.xml": pom("other"),
}
GRADLE = each_has("src/test/java/XTest.java") | {
    "gradlew": "",
    "settings.gradle.kts": 'include(\n  ":core",\n  ":app",\n)\ninclude("other") // include("gone")\n',
    "app/build.gradle.kts": "dependencies { implementation(projects.core) }",
}
WORKSPACES = {
    # Each has `app`, which needs `core`, and `other`. Then a file that they share.
    "uv": (UV, "uv.lock"),
    "npm": (node("npm test --workspaces --if-present") | {"package-lock.json": ""}, "package-lock.json"),
    "yarn": (node(workspaces={"packages": ["*"]}) | {"yarn.lock": ""}, "yarn.lock"),
    "bun": (node("bun run --filter '*' test") | {"bun.lock": ""}, "bun.lock"),
    "pnpm": (
        node("pnpm -r test", private=True) | {"pnpm-workspace.yaml": "packages:\n  - '**'\n"},
        "pnpm-workspace.yaml",
    ),
    "cargo": (
        {
            "Cargo.toml": "[workspace]\nmembers = ['app', 'oth*']\ndependencies.core.path = 'core'",
            "core/Cargo.toml": crate("core"),
            "app/Cargo.toml": crate("app", "core.workspace = true"),
            "other/Cargo.toml": crate("other"),
        },
        "Cargo.toml",
    ),
    "go": (
        each_has("x_test.go")
        | {f"{each}/go.mod": f"module x.test/{each}\n" for each in ("core", "app", "other")}
        | {"go.work": "use (\n./core\n./app\n./other\n)", "app/x.go": 'import "x.test/core/sub"'},
        "go.work",
    ),
    "maven": (MAVEN, "pom.xml"),
    "gradle": (GRADLE, "settings.gradle.kts"),
}


@pytest.fixture
def gates(root, write):
    def gates(files, start="."):
        write(files)
        return {gate.name: gate for gate in detect(root / start).gates}

    return gates


@pytest.mark.parametrize("as_on_windows", [False, True])
@pytest.mark.parametrize("kind", WORKSPACES)
def test_a_change_selects_its_package_and_those_that_need_it(gates, root, kind, as_on_windows):
    files, shared = WORKSPACES[kind]
    if as_on_windows:
        files = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    found = gates(files)

    def selected(file):
        return {name.removeprefix("test-") for name, gate in found.items() if matches(gate.paths, file)}

    core = set() if kind == "maven" else {"core"}  # there, the gate of `app` tests it
    assert all(gate.is_test for gate in found.values())
    assert selected("core/x") == {"app", *core}
    assert selected("other/x") == selected(f"other/{shared}") == {"other"}
    assert selected(shared) == {"app", "other", *core} and len(found) == len(selected(shared))
    assert found["test-app"].dir == (None if kind in ("maven", "gradle") else "app")
    assert untested_folders(root, list(found.values())) == []


def test_projects_side_by_side_use_their_own_managers(gates, root, on_path):
    on_path("uv")
    found = gates(
        {
            "backend/pyproject.toml": pyproject("api") + "[tool.uv.sources]\nlib = {path = '../lib'}",
            "backend/uv.lock": "",
            "backend/tests/test_x.py": "",
            "frontend/package.json": package(test="bun test"),
            "frontend/bun.lock": "",
            "e2e/package.json": package(test="playwright test"),
            "e2e/a.spec.ts": "",
            "broken/package.json": "{",
            "Makefile": "test:\n\tcd backend && pytest\n",
        }
    )
    assert [(gate.name, gate.dir, gate.paths, gate.run) for gate in found.values()] == [
        ("test-backend", "backend", ["backend/**", "lib/**"], PYTEST),
        (
            "test-frontend",
            "frontend",
            ["frontend/**"],
            'bun run test --reporter=junit --reporter-outfile="$CREWLINE_JUNIT"',
        ),
    ]
    detected = detect(root)
    assert detected.setup.startswith("(cd backend && uv sync -q --frozen")
    assert detected.setup.endswith("(cd frontend && bun install --frozen-lockfile)")
    assert any("broken/package.json: can't be parsed" in note for note in detected.notes)
    assert any(note.startswith("e2e: its tests drive a browser") for note in detected.notes)
    assert untested_folders(root, detected.gates) == ["e2e"]


def test_a_makefile_that_knows_no_package_keeps_its_gate(gates):
    files = {"Makefile": "test:\n\t./a.out\n", "tool/go.mod": "module t", "tool/x_test.go": ""}
    assert set(gates(files)) == {"test", "test-tool"}


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (node("vitest run", "vitest --globals"), ["test"]),
        (node("vitest run"), ["test", "test-app", "test-core", "test-other"]),
        (node("npm run build && npm test --workspaces"), ["test"]),
        (node("turbo run build test"), ["test"]),
        (node("mocha core/test") | {"core/test/a.js": ""}, ["test", "test-app", "test-other"]),
        (
            node("jest", "jest -i") | {"jest.config.js": "roots: ['<rootDir>/app']"},
            ["test", "test-core", "test-other"],
        ),
        (node("pnpm --filter '!other' test"), ["test-app", "test-core"]),
        (UV | {"pytest.ini": "[pytest]\ntestpaths = */tests"}, ["test"]),
        (MAVEN | {"other/pom.xml": pom("other", "core")}, ["test"]),
        (GRADLE | {"settings.gradle.kts": "file('.').list().forEach { include(it) }"}, ["test"]),
    ],
)
def test_every_test_is_run_once(gates, files, names):
    assert list(gates(files)) == names


def test_the_roots_pytest_leaves_its_members_tests_to_them(gates):
    found = gates(UV | {"tests/test_x.py": "", "pytest.ini": "[pytest]", "app/pytest.ini": "[pytest]"})
    assert found["test"].run.endswith(" --ignore=app --ignore=core --ignore=other")
    assert (found["test-app"].dir, found["test-app"].run) == ("app", f"../{PYTEST}")
    assert found["test-core"].dir is None and found["test-core"].run.endswith('JUNIT" core')


@pytest.mark.parametrize(
    ("files", "setup", "run"),
    [
        (UV, "(cd .. && uv sync -q --frozen --all-packages", f"../{PYTEST}"),
        (WORKSPACES["yarn"][0], "(cd .. && yarn install --frozen-lockfile)", "yarn test"),
        (WORKSPACES["cargo"][0], "cargo fetch", "cargo test --no-fail-fast"),
        (MAVEN, "", "cd .. && mvn -B -q test -pl app -am"),
        (GRADLE, "", "sh ../gradlew --no-daemon --console=plain test --continue"),
    ],
)
def test_inside_a_member_the_workspace_installs(gates, root, on_path, files, setup, run):
    on_path("uv")
    [gate] = gates(files | {".git/HEAD": ""}, "app").values()
    assert (gate.run, gate.dir, gate.paths) == (run, None, [])
    assert (detect(root / "app").setup or "").startswith(setup)


def test_samples_and_ignored_folders_are_no_packages(gates, root, write, monkeypatch):
    monkeypatch.setenv("PATH", REAL_PATH)
    folders = ("web", "out", "vendor/x", "examples/x", "web/tests/fixtures/x", "templates/x", "{{ name }}")
    write({f"{each}/package.json": package(test="mocha") for each in folders} | {".gitignore": "out/"})
    subprocess.run("git init -q && git add -A", shell=True, cwd=root, check=True)
    assert list(gates({})) == ["test-web"]


def test_a_package_is_tested_against_a_fresh_build_of_its_sibling(gates, root, write, monkeypatch):
    monkeypatch.setenv("PATH", REAL_PATH)
    gate = gates(
        {
            "package.json": package(workspaces=["*"]),
            "core/package.json": package(
                "core", build="mkdir -p dist && cp src.js dist/", main="dist/src.js"
            ),
            "core/src.js": "exports.ok = true",
            "app/package.json": package("app", ["core"], test="node check.js"),
            "app/check.js": "require('assert')(require('core').ok)",
        }
    )["test-app"]
    (root / "node_modules").mkdir()
    (root / "node_modules/core").symlink_to("../core")

    def passes():
        return subprocess.run(gate.run, shell=True, cwd=root / gate.dir, capture_output=True).returncode == 0

    assert passes()
    write({"core/src.js": "exports.ok = false"})
    assert not passes()


@pytest.mark.parametrize("failing", ["p0", "p99", "none"])
def test_a_hundred_packages_share_one_gate_that_any_can_fail(gates, root, tmp_path, failing):
    files = {f"p{n}/package.json": package(f"p{n}", [f"p{n - 1}"], test="mocha") for n in range(100)}
    [gate] = gates(files | {"package.json": package(workspaces=["*"])}).values()
    npm = tmp_path / "bin/npm"
    npm.write_text(f'#!/bin/sh\necho ran; [ "${{PWD##*/}}" != {failing} ]')
    npm.chmod(0o755)
    done = subprocess.run(gate.run, shell=True, cwd=root, capture_output=True, text=True)
    assert done.stdout.count("ran") == 100 and (done.returncode == 0) == (failing == "none")


HOOKS = """\
exclude: (?x)^(old/|
  older/)
repos:
  - {repo: black, rev: 24.1.0, hooks: [{id: black, args: [-l, "99"]}]}
  - {repo: isort, rev: 0a1b2c3, hooks: [{id: isort}]}
"""


def test_a_formatter_from_pre_commit_does_not_need_its_hooks(gates, root):
    gate = gates({".pre-commit-config.yaml": HOOKS})["format-black"]
    assert "grep -zvE -e '^(old/|older/)'" in gate.run
    assert gate.fix.endswith("/black -q -l 99") and gate.run == f"{gate.fix} --check --diff"
    assert "black==24.1.0" in detect(root).setup
    assert any(note.startswith("isort runs only in the gate pre-commit") for note in detect(root).notes)
    assert list(gates({"pyproject.toml": "[tool.black]"})) == ["format", "pre-commit"]


def test_hooks_that_only_pre_commit_can_read_keep_their_gate(gates, root):
    assert list(gates({".pre-commit-config.yaml": HOOKS + "exclude: x\n"})) == ["pre-commit"]
    assert any(".pre-commit-config.yaml:6: repeated key" in note for note in detect(root).notes)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.dictionaries(st.sampled_from("abcdef"), st.lists(st.sampled_from("abcdef"))))
def test_all_that_a_package_needs_is_found_even_in_a_cycle(needs):
    reached = {"a"}
    for _ in "abcdef":
        reached |= {each for folder in reached for each in needs.get(folder, [])}
    assert sorted(dependencies_of("a", lambda folder: needs.get(folder, []))) == sorted(reached - {"a"})
