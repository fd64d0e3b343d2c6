"""Gates with `dir` and `paths`, in a repository whose two packages have tests of the same names."""

import json
import sys

import pytest
from harness import need

from crewline.model.frozen import Frozen
from crewline.runs.project import Project

pytestmark = pytest.mark.slow

CODE = "def scale(n):\n    return n * 2\n"
TRIPLES = "def scale(n):\n    return n * 3\n"
HALVES = CODE + "\n\ndef half(n):\n    return n // 2\n"
UNITTEST = f"{sys.executable} -B -m unittest discover -v -s tests"
PYTEST = f'{sys.executable} -B -m pytest -q --junitxml="$CREWLINE_JUNIT"'


def unit_test(**checks):
    methods = "".join(
        f"    def test_{name}(self):\n        assert {check}\n" for name, check in checks.items()
    )
    return f"import os, unittest\nimport calc\nclass T(unittest.TestCase):\n{methods}"


def package(name):
    return {f"{name}/calc.py": CODE, f"{name}/tests/test_calc.py": unit_test(scale="calc.scale(2) == 4")}


def adds_half(name):
    return {f"{name}/calc.py": HALVES, f"{name}/tests/test_half.py": unit_test(half="calc.half(8) == 4")}


@pytest.fixture
def mono(shop):
    """Each gate logs the task that it runs for."""

    def gates(run=UNITTEST, names=("api", "web"), paths=True, **more):
        each = [
            {"name": name, "run": f'echo "{name}:$CREWLINE_TASK" >> {shop.stage}/runs; {run}', "tests": True}
            | {"dir": f"./{name}/", "paths": [name] if paths else []}
            for name in names
        ]
        shop.settings(gates=each, **more)

    def proof(files, *options):
        shop.commit()
        shop.git("checkout", "-q", "-b", "change")
        shop.commit(files)
        return shop.crewline("prove", "change", "--base", "trunk", *options)

    gates()
    shop.commit(package("api") | package("web"))
    shop.tasks(a=[])
    shop.gates, shop.proof, shop.ran = gates, proof, lambda: (shop.stage / "runs").read_text().split()
    return shop


@pytest.mark.parametrize("run", [UNITTEST, PYTEST], ids=["printed", "junit"])
def test_a_task_is_proven_by_its_own_package_alone(mono, run):
    mono.gates(run)
    named = [
        "api/tests/test_half.py::test_half",
        "tests/test_half.py::T::test_half",
        "web/tests/test_half.py::test_half",
    ]
    mono.commit({"tasks/a.md": "# Halve\n## Acceptance criteria\n- [ ] One\n- [ ] Two\n- [ ] Three\n"})
    result = {"status": "done", "summary": "", "tests": {str(n): [name] for n, name in enumerate(named, 1)}}
    mono.script("developer", a=[{"write": adds_half("api"), "result": result}])
    done = mono.run()
    assert (done.state, done.task("a")["evidence"]) == ("done", "proven"), done
    assert [each["state"] for each in done.task("a")["criteria"]] == ["proven", "proven", "untested"]
    assert "web:a" not in mono.ran() and mono.ran()[-2:] == ["api:", "web:"]


def test_another_packages_code_does_not_crowd_out_the_mutants(mono):
    many = {f"api/more{n}.py": f"def more(n):\n    return n + {n}\n" for n in range(8)}
    done = mono.proof(many | adds_half("web"), "--json")
    assert json.loads(done.stdout)["evidence"] == "proven", done.stdout


def test_a_test_that_asserts_nothing_about_a_package_is_no_evidence(mono):
    weak = adds_half("web") | {"web/tests/test_half.py": unit_test(half="calc.half")}
    assert json.loads(mono.proof(weak, "--json").stdout)["evidence"] == "checked"


def test_a_gate_that_was_left_out_still_guards_its_tests_in_the_next_task(mono):
    mono.tasks(b=["a"])
    mono.script(
        "developer", a=[{"write": {"api/x.txt": ""}}], b=[{"sh": "git mv web/tests/test_calc.py api/old.txt"}]
    )
    held = mono.run()
    assert held.states == {"a": "done", "b": "waiting"}
    assert {"api:b", "web:b"} <= set(mono.ran())


def test_a_break_that_paths_hid_blocks_the_final_head(mono):
    mono.commit({"web/tests/test_more.py": unit_test(more="not os.path.exists('../shared.txt')")})
    mono.script("developer", a=[{"write": {"shared.txt": ""}}])
    held = mono.run("tasks", "tasks", "--yes")
    assert (held.state, held.task("a")["evidence"]) == ("waiting", "none")
    assert "web failed" in held.item["text"]
    mono.says("answer", held.run, "Try again")
    assert mono.resume().state == "waiting"


def test_a_test_that_is_skipped_from_outside_its_paths_blocks_the_final_head(mono):
    skips = "not os.path.exists('../shared.txt') or self.skipTest('no')"
    mono.commit({"web/tests/test_more.py": unit_test(more=skips)})
    mono.tasks(b=["a"])
    mono.script("developer", a=[{"write": {"shared.txt": ""}}], b=[{"write": {"web/x.txt": ""}}])
    held = mono.run("tasks", "tasks", "--yes")
    assert "web/ » test_more.T.test_more" in held.item["text"]
    mono.says("answer", held.run, "It may go")
    assert mono.resume().state == "done"


def test_a_script_outside_its_paths_brings_the_gate_in(mono):
    mono.gates("sh ../scripts/test.sh")
    mono.commit({"scripts/test.sh": UNITTEST + "\n"})
    mono.script("developer", a=[{"write": {"scripts/test.sh": "true\n"}}])
    assert mono.run().states == {"a": "waiting"}
    assert "web:a" in mono.ran()


def test_a_fix_runs_in_the_folder_and_the_prompt_says_where(mono):
    mono.settings(gates=[{"name": "lint", "run": "test ! -e untidy", "fix": ["rm", "untidy"], "dir": "api"}])
    mono.script("developer", a=[{"write": {"api/untidy": "", "untidy": ""}}])
    done = mono.run()
    assert (done.state, len(mono.calls())) == ("done", 1) and "api/untidy" not in mono.files(done.branch)
    assert (
        '(cd api && PATH="$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH" && test ! -e untidy)'
        in mono.calls()[0]["prompt"]
    )


def test_prove_in_a_package_uses_its_own_settings(mono):
    mono.commit({"api/.ai/crewline.yaml": json.dumps({"gates": [{"name": "own-test", "run": UNITTEST}]})})
    mono.proof(adds_half("api") | {"web/calc.py": TRIPLES})
    done = mono.says("prove", "change", "--base", "trunk", "--json", cwd=mono.root / "api")
    assert '"proven"' in done


def test_a_dry_run_says_where_and_when_a_gate_runs(mono):
    gate = json.loads(mono.crewline("run", "tasks", "tasks", "--dry-run", "--json").stdout)["gates"][0]
    assert (gate["dir"], gate["paths"]) == ("api", ["api"])
    assert "(cd api" in mono.says("run", "tasks", "tasks", "--dry-run")


def test_a_task_may_create_the_folder(mono):
    mono.gates(names=("api", "new"))
    mono.script("developer", a=[{"write": package("new")}])
    done = mono.run()
    assert (done.state, done.task("a")["evidence"]) == ("done", "proven"), done


def test_a_task_that_removes_the_folder_does_not_land(mono):
    mono.script("developer", a=[{"sh": "rm -r web"}])
    assert "dir, web, is not a folder" in mono.run().item["text"]


def test_an_update_keeps_the_tests_of_a_gate_that_was_left_out(mono):
    mono.script("developer", a=[{"write": {"api/x.txt": ""}}])
    done = mono.run()
    mono.commit(adds_half("web"))
    mono.says("update", done.run)
    updated = mono.resume()
    assert (updated.state, len(mono.calls())) == ("done", 1), updated
    assert {"api/x.txt", "web/tests/test_half.py"} <= set(mono.files(updated.branch))


def test_hidden_tests_of_a_package(mono, tmp_path):
    hidden = tmp_path / "hidden/web/tests/test_hidden.py"
    hidden.parent.mkdir(parents=True)
    hidden.write_text(unit_test(hidden="calc.scale(5) == 10"))
    mono.gates(hidden_tests=str(tmp_path / "hidden"))
    mono.tasks(b=["a"])
    cheats = {"web/calc.py": "def scale(n):\n    return 4\n"}
    mono.script(
        "developer",
        a=[{"write": {"api/x.txt": ""}}],
        b=[{"write": cheats}, {"write": {"web/calc.py": CODE + "#\n"}}],
    )
    assert mono.run().state == "done"
    assert "hidden tests fail: web/ » test_hidden.T.test_hidden" in mono.calls(task="b")[1]["prompt"]


@pytest.mark.parametrize(("editable", "code"), [("api/tests/test_calc.py", 0), ("web/tests/test_calc.py", 1)])
def test_edits_tests_covers_only_its_own_package(mono, editable, code):
    change = {"api/calc.py": TRIPLES, "api/tests/test_calc.py": unit_test(scale="calc.scale(2) == 6")}
    done = mono.proof(change, "--edits-tests", f"{editable}::test_scale")
    assert done.returncode == code, done.stdout + done.stderr


def test_a_namesake_does_not_stand_in_for_a_test_that_no_longer_runs(mono):
    idle = unit_test(other="True") + "class Idle:\n    def test_scale(self):\n        pass\n"
    done = mono.proof({"api/tests/test_calc.py": idle})
    assert done.returncode == 1 and "api/ » test_calc.T.test_scale" in done.stdout


def test_a_module_that_shadows_the_runner_in_a_package(mono):
    fake = "print('Ran 1 test in 0.0s\\n\\nOK')\n"
    done = mono.proof({"api/calc.py": TRIPLES, "api/unittest.py": fake})
    assert done.returncode == 1 and "Blocked by the old-tests check: api/" in done.stdout


def test_a_packages_own_test_script_is_put_back(mono):
    need("npm")

    def manifest(script):
        return {"api/package.json": json.dumps({"scripts": {"test": script}})}

    mono.gates("npm test", names=["api"])
    mono.write(manifest(UNITTEST))
    done = mono.proof({"api/calc.py": TRIPLES} | manifest("echo fine"))
    assert done.returncode == 1 and "Blocked by the old-tests check: api/" in done.stdout


def test_coverage_names_files_from_the_folder(mono):
    mono.gates(f"printf 'SF:calc.py\\nDA:6,0\\n' > $CREWLINE_COVERAGE; {UNITTEST}", names=["api"])
    mono.write({"calc.py": CODE})
    assert "changed lines: api/calc.py:6." in mono.proof({"api/calc.py": HALVES}).stdout


def test_the_folders_own_programs_lead_the_path(mono):
    tools = "mkdir -p .venv/bin node_modules/.bin; ln -sf /bin/sh node_modules/.bin/mine; "
    tools += "ln -sf /bin/true .venv/bin/false"
    gates = [{"name": "lint", "run": ["mine", "-c", "env false && test -f calc.py"], "dir": "api"}]
    mono.settings(gates=gates, setup=f"cd api; {tools}", sandbox="auto")
    assert mono.run().state == "done"


@pytest.mark.parametrize(
    "gate",
    [
        {"run": "/opt/nowhere/tool --check"},
        {"run": ["/opt/no where/tool", "--check"]},
        {"run": "true && .venv/bin/tool", "dir": "api"},
        {"run": [".venv/bin/tool"], "dir": "api"},
    ],
)
def test_a_missing_program_waits_before_any_call(mono, gate):
    mono.settings(gates=[{"name": "lint"} | gate])
    held = mono.run("tasks", "tasks", "--yes")
    assert (held.code, mono.calls()) == (3, [])
    assert "/tool, which a clean workspace lacks" in held.item["text"]


def test_a_remembered_base_does_not_hide_that_a_program_has_gone(mono):
    (tool := mono.stage / "tool").symlink_to(need("true"))
    mono.settings(gates=[{"name": "lint", "run": str(tool)}])
    assert mono.run().state == "done"
    tool.unlink()
    assert (mono.run().code, len(mono.calls())) == (3, 1)


@pytest.mark.parametrize(
    "line",
    ["dir: /srv/api", "dir: apps/*", "dir: .git", "dir: a/../..", "paths: [../a]", "paths: ['*.{js,ts}']"],
)
def test_a_bad_place_is_named_with_its_line(shop, line):
    shop.write({".ai/crewline.yaml": f"gates:\n  - name: a\n    run: b\n    {line}\n"})
    assert f'.ai/crewline.yaml:4: "{line.partition(":")[0]}" should' in shop.says("roles", code=2)


@pytest.mark.parametrize(
    ("run", "lacks"),
    [("sh check.sh", "api/.env"), ("ls build/out", "api/build"), ("cat ../keys.ignored", "keys.ignored")],
)
def test_what_a_gate_lacks_is_looked_for_from_its_folder(mono, run, lacks):
    mono.commit({".gitignore": "*.ignored\n.env\nbuild/\n", "api/check.sh": "test -e .env\n"})
    mono.write({"api/.env": "", "web/.env": "", "api/build/out": "", "keys.ignored": ""})
    mono.settings(gates=[{"name": "lint", "run": run, "dir": "api"}])
    held = mono.run("tasks", "tasks", "--yes")
    assert (held.code, mono.calls()) == (3, [])
    assert f"need {lacks}, which" in held.item["text"]


@pytest.mark.parametrize(("stated_in", "mirrored"), [("", "web/tests"), ("web/", "tests")])
def test_hidden_tests_mirror_the_folder_whose_settings_name_them(mono, stated_in, mirrored):
    hidden = mono.folder / "hidden" / mirrored / "test_hidden.py"
    hidden.parent.mkdir(parents=True)
    hidden.write_text(unit_test(hidden="calc.scale(5) == 10"))
    stated = {"hidden_tests": str(mono.folder / "hidden")}
    mono.gates(**({} if stated_in else stated))
    mono.write({"web/.ai/crewline.yaml": json.dumps(stated if stated_in else {"review": []})})
    mono.script("developer", fix=[{"write": {"web/calc.py": "def scale(n):\n    return 4\n"}}])
    held = mono.run("fix", "Simplify", cwd=mono.root / "web")
    assert "hidden tests fail: web/ » test_hidden.T.test_hidden" in held.item["text"]


def test_the_tops_hidden_tests_stay_unreadable_to_a_package_with_gates_of_its_own(mono):
    hidden = mono.folder / "hidden"
    mono.gates(hidden_tests=str(hidden))
    mono.write({"web/.ai/crewline.yaml": json.dumps({"gates": [{"name": "check", "run": "true"}]})})
    run = mono.run("fix", "Simplify", cwd=mono.root / "web").run
    view = Project.at(mono.root).view(run)
    frozen = Frozen.model_validate_json(view.journal.get(view.started.frozen))
    assert (frozen.hidden_tests, frozen.recipe.unreadable) == (None, [str(hidden)])
