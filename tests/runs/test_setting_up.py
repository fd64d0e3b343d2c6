"""`init`, `doctor`, `clean`, and a run with no settings."""

import json
import re

import clis
import pytest
from harness import need

from crewline.crew.load import load_settings
from crewline.testing import Finish, ScriptedModel

pytestmark = pytest.mark.slow
SETTINGS = ".ai/crewline.yaml"
RED_LINT = "test:\n\ttrue\nlint:\n\t@echo untidy; false\n"


@pytest.mark.end_to_end
def test_init_tries_the_gates_and_comments_out_a_red_lint(shop):
    need("make")
    shop.commit({SETTINGS: None, "Makefile": RED_LINT})
    said = shop.says("init", may_write=[SETTINGS])
    assert "test passed" in said and "untidy" in said
    written = (shop.root / SETTINGS).read_text()
    assert re.search(r"^ +run: make test", written, re.M) and re.search(r"^ *#.*make lint", written, re.M)
    assert "left as it is" in shop.says("init")


def without_settings(shop, files):
    """The scripted backend is then in the user's own settings."""
    need("make")
    shop.env |= {"npm_config_offline": "true", "npm_config_update_notifier": "false"}
    own = json.loads((shop.root / SETTINGS).read_text())
    users = shop.home / ".config" / "crewline" / "crewline.yaml"
    users.parent.mkdir(parents=True)
    users.write_text(json.dumps({key: own[key] for key in ("backends", "sandbox")}))
    shop.commit({SETTINGS: None, **files})


def ci(*steps):
    jobs = {"a": {"steps": [{"run": step} for step in steps]}}
    return {".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": jobs})}


def gates(folder):
    return {gate.name: gate.run for gate in load_settings(folder).gates}


def test_init_builds_as_ci_does_and_says_what_is_true(shop):
    makefile = "build:\n\ttouch a.ignored\ntest:\n\ttest -f a.ignored\ne2e:\n\tfalse\n"
    without_settings(shop, {"Makefile": makefile, **ci("make build", "make test", "make e2e")})
    said = shop.says("init", may_write=[SETTINGS])
    assert gates(shop.root) == {"test": "make build && make test"}
    assert re.search(r"test passed \(\d+\.\d s\)", said) and "they fail already: test-e2e" in said
    assert "scripted (from your own settings)" in said and "Install" not in said
    assert f"git add {SETTINGS}" in said and "Next: crewline run" in said
    assert load_settings(shop.root).backend is None


def test_a_step_of_ci_that_fails_spoils_nothing(shop):
    need("npm")
    files = {"Makefile": "build:\n\tfalse\ntest:\n\ttrue\n", "web/package.json": "{}"}
    without_settings(shop, files | ci("cd web && npm ci --offline", "make build", "make test"))
    said = shop.says("init", may_write=[SETTINGS])
    assert gates(shop.root) == {"test": "make test"}
    assert "npm ci" not in (load_settings(shop.root).setup or "")
    assert "passes only without it" in said and "Next: crewline run" in said


def test_init_fails_when_setup_does(shop):
    need("npm")
    without_settings(shop, {"package.json": '{"scripts": {"test": "true"}}', "package-lock.json": "?"})
    said = shop.says("init", code=1, may_write=[SETTINGS])
    assert "`setup` fails" in said and "Next:" not in said


def test_init_in_a_package_and_in_a_plain_folder(shop):
    api = {"docs/a.md": "", "Makefile": "test:\n\ttrue\n"}
    api |= {"api/package.json": '{"scripts": {"test": "test -f here"}}', "api/here": ""}
    without_settings(shop, api)
    said = shop.says("init", cwd=shop.root / "api", may_write=[f"api/{SETTINGS}"])
    assert "for the package api alone" in said and "test passed" in said
    assert gates(shop.root / "api") == {"test": "npm test"}
    assert f"Wrote ../{SETTINGS}" in shop.says("init", cwd=shop.root / "docs", may_write=[SETTINGS])


def test_init_writes_a_gates_folder_and_names_tests_that_no_gate_runs(shop):
    need("npm")
    files = {f"{name}/package.json": '{"scripts": {"test": "node --test"}}' for name in ("api", "web")}
    without_settings(shop, files | {"api/a.test.js": "", "web/a.test.js": "", "old/a_test.go": ""})
    assert "No gate runs the tests in: old" in shop.says("init", may_write=[SETTINGS])
    written = load_settings(shop.root).gates
    assert [gate.dir for gate in written] == ["api", "web"] and all(gate.paths for gate in written)


def test_a_detected_gate_that_pushes_is_not_run(shop):
    without_settings(shop, {"Makefile": "test:\n\tgit push nowhere\n"})
    said = shop.says("init", may_write=[SETTINGS])
    assert "The gate test is left out, and not run: it pushes" in said and "test…" not in said
    assert not gates(shop.root)


def test_a_proposal_that_runs_fewer_tests_is_not_taken(shop):
    report = "<testsuite><testcase name='a'/><testcase name='b'/></testsuite>"
    without_settings(shop, {"r.xml": report, "Makefile": 'test:\n\tcp r.xml "$$CREWLINE_JUNIT"\n'})
    shop.script("init", {"": [{"result": PROPOSED}]})
    assert "2 passed before, and 0 with it" in shop.says("init", "--agent", may_write=[SETTINGS])
    assert gates(shop.root) == {"test": "make test"}


PROPOSED = {"setup": "touch a.ignored", "gates": [{"name": "test", "run": "test -f a.ignored"}]}


@pytest.mark.parametrize(
    ("result", "says", "run"),
    [
        (PROPOSED, "Using the proposal.", "test -f a.ignored"),
        ({"gates": [{"name": "test", "run": "true", "tests": True}]}, "loses tests", "make test"),
        (PROPOSED | {"setup": None}, "Not using the proposal", "make test"),
        (PROPOSED | {"setup": "git push"}, "it pushes", "make test"),
        (PROPOSED | {"carry": [".env"]}, "'carry' was unexpected", "make test"),
        ({"gates": [{"name": "test", "run": "true", "sandbox": "none"}]}, "'sandbox' was", "make test"),
        ({"gates": [{"name": "test", "run": "true", "dir": "../x"}]}, "refused", "make test"),
    ],
)
def test_an_agents_proposal_is_checked_and_tried(shop, result, says, run):
    without_settings(shop, {"Makefile": "test:\n\ttrue\n"})
    shop.script("init", {"": [{"result": result, "write": {"stray": ""}}]})
    assert says in shop.says("init", "--agent", may_write=[SETTINGS])
    assert gates(shop.root) == {"test": run}
    assert "test passed" in shop.calls("init")[0]["prompt"]


def test_the_real_claude_proposes_with_tools_that_only_read(shop):
    need("bwrap")
    shop.commit({SETTINGS: None})
    with ScriptedModel(lambda request: Finish(PROPOSED)) as model:
        shop.env |= model.env("claude", shop.home) | {"PATH": clis.search_path()}
        assert "Using the proposal." in shop.says("init", "--agent", may_write=[SETTINGS])
    assert not {"Bash", "Edit", "Write"} & set(model.requests[0].tools)
    assert gates(shop.root) == {"test": "test -f a.ignored"}


def test_with_no_settings_a_red_lint_is_dropped_also_after_a_resume(shop):
    need("make")
    users = shop.home / ".config" / "crewline" / "crewline.yaml"
    users.parent.mkdir(parents=True)
    users.write_text(re.sub(r' "gates": \[.*?\n \],\n', "", (shop.root / SETTINGS).read_text(), flags=re.S))
    shop.commit({SETTINGS: None, "Makefile": RED_LINT})
    shop.script("developer", fix=[{"result": {"status": "blocked", "question": "?"}}, {"write": {"a": "a"}}])
    waiting = shop.run("fix", "Add a")
    assert "goes without it" in waiting.warnings[0]
    shop.says("answer", waiting.run, "Yes")
    assert shop.resume().task("fix")["evidence"] == "checked"


def test_doctor_calls_an_agent_only_when_live(shop):
    assert "scripted is installed" in shop.says("doctor")
    assert not shop.calls()
    assert "answered" in shop.says("doctor", "--live")
    assert len(shop.calls()) == 1


def test_doctor_names_a_missing_program(shop):
    shop.settings(backends={"mine": {"kind": "command", "run": ["no-such-agent"]}})
    assert "no-such-agent" in shop.says("doctor", code=1)


def test_clean_names_the_refs_of_work_that_never_landed(shop):
    blocked = {"write": {"half.txt": "half"}, "result": {"status": "blocked", "question": "?"}}
    shop.script("developer", fix=[blocked])
    assert shop.run("fix", "Add it").state == "waiting"
    next(shop.home.rglob("agent-1/work/shop")).joinpath("by-hand.txt").write_text("mine")
    refs = re.findall(r"refs/crewline/\S+", shop.says("clean"))
    assert [shop.read(ref, name) for ref, name in zip(refs, ("by-hand.txt", "half.txt"), strict=True)] == [
        "mine",
        "half",
    ]
    assert not list(shop.home.rglob("half.txt"))


def test_init_names_the_service_that_red_tests_may_lack(shop):
    without_settings(shop, {"Makefile": "test:\n\tfalse\n", **ci("docker compose up -d db", "make test")})
    ending = shop.says("init", may_write=[SETTINGS]).partition("may need a service that CI starts")[2]
    assert "ci.yml:1: docker compose up -d db" in ending
