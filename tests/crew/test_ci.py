"""What `init` takes from a project's CI files, and what it leaves out."""

import json
import shutil
import subprocess
from textwrap import dedent, indent

import pytest

from crewline.crew.detect import Detected
from crewline.crew.detect.ci import read_ci
from crewline.crew.detect.ci.overlap import narrowing
from crewline.crew.detect.shipping import without_shipping
from crewline.model.settings import Gate

CI = ".github/workflows/ci.yml"
PYTEST, CARGO, GO = "python -m pytest --junitxml=r.xml", "cargo test --workspace", "go test ./..."
GIT = shutil.which("git")
VENV = "python3 -m venv .venv"


def workflow(*scripts, job=""):
    """A GitHub workflow with a step for each script. Its first step is on line 6."""
    steps = "".join(f"      - run: {json.dumps(script)}\n" for script in scripts)
    return (
        f"on: [push]\njobs:\n  check:\n    runs-on: ubuntu-latest\n    steps:\n{steps}{indent(job, '    ')}"
    )


def package(**scripts):
    return {"package.json": json.dumps({"scripts": {k.replace("_", ":"): v for k, v in scripts.items()}})}


@pytest.fixture
def settings_from_ci(tmp_path, tmp_path_factory, monkeypatch):
    programs = tmp_path_factory.mktemp("programs")  # they are looked for, and never run
    for name in ("go", "cargo", "npm", "pnpm", "make"):
        (programs / name).touch(0o755)
    (programs / "git").symlink_to(GIT)
    monkeypatch.setenv("PATH", str(programs))

    def run(files, test=None, setup=None, home=".", name="test"):
        for file, text in files.items():
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_bytes(text.encode())
        subprocess.run("git init -q && git add -A", shell=True, cwd=tmp_path, check=True)
        detected = Detected(setup=setup, gates=[Gate(name=name, run=test)] if test else [])
        return read_ci(tmp_path / home, detected).added_to(detected)

    return run


def commands(found):
    return [gate.command_from_top for gate in found.gates]


@pytest.mark.parametrize(
    ("detected", "steps", "files"),
    [
        (PYTEST, ["tox -e py312"], {"tox.ini": "[testenv]\ncommands = coverage run -m pytest {posargs}\n"}),
        (PYTEST, ["uv run --group dev pytest --cov src tests"], {"tests/test_a.py": "", "src/a.py": ""}),
        (PYTEST, ["pytest -m slow", "pytest -m 'not slow'", "pytest -m db"], {}),
        (PYTEST, ["pytest -m slow", "pytest"], {}),
        (PYTEST, ["tox -e py-tests"], {"tox.ini": "[testenv]\ncommands =\n tests: pytest\n web: go test\n"}),
        (
            PYTEST,
            ["bin/test"],
            {"bin/test": "#!/bin/sh\nif true; then\n ${PREFIX}coverage run -m pytest\nfi\n"},
        ),
        (GO, ["go build ./...", "make test"], {"Makefile": "GO = go\ntest:\n\t@$(GO) test -race ./...\n"}),
        (CARGO, ["cargo test --lib", "cargo test --doc"], {}),
        ("npm test", ["npm ci", "npm run test:ci"], package(test="jest", test_ci="jest --ci --coverage")),
        ("pnpm test", ["pnpm vitest --coverage"], package(test="vitest run")),
    ],
)
def test_no_test_runs_twice(settings_from_ci, detected, steps, files):
    found = settings_from_ci({CI: workflow(*steps), **files}, detected, "npm ci")
    assert (commands(found), found.setup) == ([detected], "npm ci")
    assert f"  {CI}:{5 + len(steps)}: test" in found.notes


@pytest.mark.parametrize(
    ("detected", "steps", "files", "expected"),
    [
        (CARGO, ["cargo test", "cargo test --all-features"], {}, [f"{CARGO} --all-features"]),
        (
            CARGO,
            ["cargo test --no-default-features", "cargo test"],
            {},
            [CARGO, f"{CARGO} --no-default-features"],
        ),
        (CARGO, ["cd fuzz && cargo test"], {"fuzz/Cargo.toml": ""}, [CARGO, "(cd fuzz && cargo test)"]),
        (GO, ["go test -tags=slow ./..."], {}, ["go test -tags=slow ./..."]),
        (PYTEST, ["pytest --doctest-modules"], {}, [f"{PYTEST} --doctest-modules"]),
        (PYTEST, ["SLOW=1 pytest"], {}, [f"SLOW=1 {PYTEST}"]),
        (PYTEST, ["pytest unit"], {"unit/test_a.py": "", "live/test_b.py": ""}, [f"{PYTEST} unit"]),
        (
            PYTEST,
            ["pytest", "pytest more"],
            {"pytest.ini": "[pytest]\ntestpaths = tests\n", "more/test_a.py": ""},
            [f"{PYTEST} tests more"],
        ),
        (
            "npm test",
            ["npm run build", "npm test"],
            package(test="jest", build="tsc"),
            ["npm run build && npm test"],
        ),
        ("npm test", ["npm run ci"], package(test="jest", ci="npm test && tsd"), ["tsd", "npm test"]),
        (
            "npm test",
            ["npm run test:all"],
            {**package(test="mocha a", test_all="mocha a b"), "a/x.js": "", "b/x.js": ""},
            ["npm run test:all"],
        ),
        (
            CARGO,
            ["cargo fmt --all -- --check", "cargo clippy -- -D warnings", "cargo test"],
            {},
            ["cargo fmt --all -- --check", "cargo clippy -- -D warnings", CARGO],
        ),
    ],
)
def test_the_gates_choose_what_ci_chooses(settings_from_ci, detected, steps, files, expected):
    assert commands(settings_from_ci({CI: workflow(*steps), **files}, detected)) == expected


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("npm publish", "publishes"),
        ("git -C . push origin", "pushes"),
        ("sudo make install", "sudo"),
        ("npm i -g thing", "outside the workspace"),
        ("pip install --user thing", "outside the workspace"),
        ("echo $(npm publish)", "publishes"),
        ("true || npm run inner", "publishes"),
        ("sh -c 'npm run inner'", "publishes"),
        ("make all", "publishes"),
        ("make elsewhere", "not in the Makefile"),
        (". ./ship.sh", "pushes"),
        ("npm run test:more", "too deeply"),
    ],
)
@pytest.mark.parametrize("script", ["test_more", "posttest_more"])
def test_a_hazard_inside_a_script_with_a_harmless_name_is_found(settings_from_ci, script, body, reason):
    files = package(**{"test_more": "ava", script: f"ava && {body}", "inner": "npm publish"})
    files |= {"Makefile": "all: up\nup:\n\ttwine upload dist/*\n", "ship.sh": "git push\n"}
    found = settings_from_ci({CI: workflow("npm run test:more"), **files})
    assert (found.gates, found.setup) == ([], None)
    assert any(f"{CI}:6: " in note and reason in note for note in found.notes)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_step_that_is_left_out_has_its_line_and_reason(settings_from_ci, saved):
    text = """\
        on: pull_request
        jobs:
          a:
            steps:
              - uses: actions/checkout@v4
              - uses: some/scanner@v1
              - run: pytest
                env: {KEY: "${{ secrets.KEY }}"}
              - run: |
                  # a remark
                  staticcheck ./...
                  sudo apt-get install jq
          b:
            services: {postgres: {image: postgres}}
            steps: [{run: pytest}]
          c:
            runs-on: windows-latest
            steps: [{run: pytest}]
          d:
            environment: live
            steps: [{run: pytest}]
        """
    found = settings_from_ci({CI: saved(dedent(text)), ".travis.yml": "", ".gitea/workflows/x.yml": "a: [\n"})
    assert not found.gates
    assert [note.removeprefix(f"  {CI}:") for note in found.notes if CI in note] == [
        "6: some/scanner (it is an action, which only CI can run)",
        "7: pytest (it needs a secret)",
        "11: staticcheck ./... (staticcheck is not installed)",
        "12: sudo apt-get install jq (it needs sudo)",
        "15: pytest (it needs the service postgres)",
        "16: the job c (it runs on another operating system)",
        "19: the job d (it publishes or deploys)",
    ]
    assert ".travis.yml is not read" in found.notes[0] and "x.yml is not read" in found.notes[1]


MATRIX = """\
on: {push: {branches: [main]}}
jobs:
  a:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [ubuntu-latest, windows-latest]
        part: [api, web]
        include: [{os: windows-latest, part: win}]
    env: {MODE: full, FORCE_COLOR: 1}
    steps:
      - uses: ./.github/actions/check
        with: {folder: "${{ matrix.part }}"}
      - run: go vet ./...
        if: matrix.part == 'api'
        working-directory: ${{ matrix.part }}
"""
ACTION = """\
runs:
  using: composite
  steps:
    - {run: go test ./..., shell: bash, working-directory: "${{ inputs.folder }}"}
"""
PARTS = {".forgejo/workflows/a.yaml": MATRIX, ".github/actions/check/action.yml": ACTION}
PARTS |= {f"{part}/go.mod": "" for part in ("api", "web", "win")}


def test_a_matrix_through_a_composite_action(settings_from_ci):
    assert commands(settings_from_ci(PARTS)) == [
        "(cd api && MODE=full go vet ./...)",
        "(cd api && MODE=full go test ./...)",
        "(cd web && MODE=full go test ./...)",
    ]


def test_a_package_takes_only_its_own_steps(settings_from_ci):
    assert commands(settings_from_ci(PARTS, home="web")) == ["MODE=full go test ./..."]


def test_packages_go_into_the_workspace_and_the_project_stays_editable(settings_from_ci):
    steps = workflow("pip install --user tox hypothesis '.[fast]' -r more.txt", "pytest")
    found = settings_from_ci({CI: steps, "more.txt": ""}, PYTEST, VENV)
    assert found.setup == f"{VENV} && .venv/bin/python -m pip install -q hypothesis -e '.[fast]' -r more.txt"


def test_cis_arguments_replace_a_guess(settings_from_ci):
    found = settings_from_ci(
        {CI: workflow("mypy a", "mypy b", "mypy a")}, "mypy .", "pip install mypy", name="types"
    )
    assert commands(found) == ["mypy a", "mypy b"]


def test_gitlab(settings_from_ci):
    text = """\
        include: [{local: /ci/base.yml}, {template: Other.yml}]
        unit:
          extends: .api
          script:
            - !reference [.lint, script]
            - go test ./...
        ship:
          stage: deploy
          script: [go test -tags live ./...]
        """
    base = ".api:\n  before_script: [cd api]\n.lint:\n  script:\n    - go vet ./...\n"
    found = settings_from_ci({".gitlab-ci.yml": dedent(text), "ci/base.yml": base, "api/go.mod": ""})
    assert commands(found) == ["(cd api && go vet ./...)", "(cd api && go test ./...)"]
    assert "gate lint: go vet ./... in api (from ci/base.yml:5)" in found.notes
    assert "  .gitlab-ci.yml:7: the job ship (it publishes or deploys)" in found.notes


PUSHING_HOOK = {"w/package.json": '{"scripts": {"postinstall": "git push"}}'}


@pytest.mark.parametrize(
    ("step", "files", "job", "why"),
    [
        ("npm run build", package(build="bash -eo pipefail ship") | {"ship": "git push"}, "", "it pushes"),
        ("ci/build.sh", {"ci/build.sh": '"$(dirname "$0")/b.sh"', "ci/b.sh": "git push"}, "", "it pushes"),
        ("ci/build.sh", {"ci/build.sh": '"$HERE/ship"'}, "", "can't be found"),
        ("./gradlew build bintrayUpload", {}, "", "it publishes"),
        ("npm run build-and-deploy", package(**{"build-and-deploy": "node x.js"}), "", "it publishes"),
        ("cd w && npm ci", PUSHING_HOOK, "", "it pushes"),
        ("pip install --target vendor six", {}, "", "option --target"),
        ("pip install -f wheels six", {}, "", "option -f"),
        ("go test ./...", {}, "continue-on-error: true", "lets it fail"),
        ("go test ./...", {}, "env:\n  T: ${{ secrets.T }}", "needs a secret"),
        ("npm run test:update", package(test_update="jest -u"), "", "rewrites files"),
        ("cd " + "測" * 100 + " && npm test", {}, "", "not in this project"),
    ],
)
def test_a_step_with_a_hidden_effect_or_need_is_left_out(settings_from_ci, step, files, job, why):
    found = settings_from_ci({CI: workflow(step, job=job).replace("\\u6e2c", "測"), **files}, setup=VENV)
    assert (found.gates, found.setup) == ([], VENV)
    assert why in found.notes[-1]


def test_a_detected_install_that_pushes_is_left_out(settings_from_ci, tmp_path):
    settings_from_ci(PUSHING_HOOK)
    found = without_shipping(tmp_path, Detected(setup=f"{VENV} && (cd w && npm ci) && (cd deploy && npm ci)"))
    assert found.setup == f"{VENV} && (cd deploy && npm ci)"


@pytest.mark.parametrize(
    ("run", "is_kept"),
    [("npm test", False), ("./gradlew :uploader:test", True), ("mvn -pl deploy test", True)],
)
def test_a_detected_gate_is_left_out_for_what_it_runs_and_not_for_its_name(
    settings_from_ci, tmp_path, run, is_kept
):
    found = settings_from_ci(package(test="jest", posttest="git push origin HEAD"), run)
    assert bool(without_shipping(tmp_path, found).gates) == is_kept


def test_pip_gets_no_folder_or_value_as_a_package(settings_from_ci):
    steps = ["pip install --timeout 60 -e plugin six -r " + "a" * 300, "pytest"]
    found = settings_from_ci({CI: workflow(*steps), "plugin/setup.py": ""}, PYTEST, VENV)
    assert found.setup.endswith("install -q -e plugin six")


def test_a_gate_that_ci_narrows_is_reported(settings_from_ci, tmp_path):
    found = settings_from_ci({CI: workflow('pytest -m "not release"')}, PYTEST)
    assert narrowing(tmp_path, found.gates) == ['pytest -m "not release"']
    assert found.notes[0].endswith("in place of the one above")


def test_gitlab_includes_by_a_glob(settings_from_ci):
    files = {
        ".gitlab-ci.yml": f"include: [ci/*.yml, {'a' * 300}]",
        "ci/a.yml": "t:\n  script: [go test ./...]",
    }
    assert commands(settings_from_ci(files)) == [GO]


@pytest.mark.parametrize(("first_line", "shell"), [("set -e", "bash "), ("#!/bin/sh", "")])
def test_a_script_that_names_no_shell_gets_bash_as_in_ci(settings_from_ci, first_line, shell):
    files = {CI: workflow("bin/build.sh", "pytest"), "bin/build.sh": f"{first_line}\ncp a{{.in,.out}}\n"}
    assert commands(settings_from_ci(files, PYTEST)) == [f"{shell}bin/build.sh && {PYTEST}"]


def test_tsc_comes_with_the_package_typescript(settings_from_ci):
    files = {CI: workflow("npx tsc --noEmit"), "package.json": '{"devDependencies": {"typescript": "5"}}'}
    assert commands(settings_from_ci(files)) == ["tsc --noEmit"]
