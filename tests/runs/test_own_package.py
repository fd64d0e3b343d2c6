"""A package that has its own .ai/."""

import json

import pytest
from harness import Outcome

from crewline.crew.packages import globs_from_top
from crewline.model.globs import matches

API = "apps/api"
SETUP = "mkdir -p .venv/bin && cp tool .venv/bin/api-tool && api-tool && touch made.ignored"
GATE = {"name": "api", "run": "api-tool && test -e made.ignored && test -e key.ignored && test -e app.txt"}


def own_settings(shop, **settings):
    shop.write({f"{API}/.ai/crewline.yaml": json.dumps(settings)})


@pytest.fixture
def api(shop):
    shop.settings(setup="exit 7", gates=[{"name": "top", "run": "false"}], protect=["/top.txt"])
    own_settings(shop, setup=SETUP, gates=[GATE], carry=["key.ignored"], protect=["/app.txt"])
    shop.write({f"{API}/tool": "#!/bin/sh\necho from the package\n", f"{API}/key.ignored": ""})
    (shop.root / API / "tool").chmod(0o755)
    rules = {".ai/rules/top.md": "Top rule.", f"{API}/.ai/rules/own.md": "Own rule."}
    shop.commit({f"{API}/app.txt": "", f"{API}/src/a.txt": "", **rules})
    return shop.root / API


def test_a_run_takes_the_package_s_crew_over_the_top_s(shop, api):
    shop.script("developer", fix=[{"sh": f"api-tool > {API}/said.txt"}])
    run = shop.run("fix", "Greet", cwd=api / "src")
    assert run.code == 0, run
    assert shop.read(run.branch, f"{API}/said.txt") == "from the package"
    prompt = shop.calls()[0]["prompt"]
    assert all(each in prompt for each in ("Top rule.", "Own rule.", f"package in `{API}/`", f"(cd {API} &&"))


@pytest.mark.parametrize("path", [f"{API}/.ai/rules/own.md", f"{API}/app.txt", "top.txt"])
def test_what_either_protects_is_held(shop, api, path):
    shop.script("developer", fix=[{"write": {path: "mine"}}])
    assert f"protected files were changed: {path}" in shop.run("fix", "Greet", cwd=api).item["text"]


def test_the_run_keeps_its_package_from_any_folder(shop, api):
    shop.script("developer", fix=[{"result": {"status": "blocked", "question": "Which?"}}, {"sh": "touch a"}])
    run = shop.run("fix", "Greet", cwd=api)
    assert shop.status().run == run.run
    shop.says("answer", run.run, "That one")
    own_settings(shop, setup=SETUP, gates=[{"name": "new", "run": "test -e app.txt"}])
    resumed = Outcome(shop.crewline("resume", "--current-crew", "--json"))
    assert resumed.code == 0 and "differs in carry, gates" in resumed.log, resumed


def test_the_commands_that_read_the_crew_agree(shop, api):
    role = "---\ndescription: {}\n---\nWork.\n"
    shop.write(
        {".ai/agents/mine.md": role.format("Of the top"), f"{API}/.ai/agents/mine.md": role.format("Own")}
    )
    shop.write({f"{API}/.ai/workflows/own.yaml": "steps:\n  - {id: one, agent: mine}\n"})
    assert "Of the top" in shop.says("roles") and "Of the top" not in shop.says("roles", cwd=api)
    assert "Checked own." in shop.crewline("check", cwd=api).stdout
    assert f"api: (cd {API} &&" in shop.crewline("doctor", cwd=api).stdout


def test_with_no_settings_a_run_detects_in_its_package(shop):
    agent = json.loads((shop.root / ".ai/crewline.yaml").read_text())
    del agent["gates"]
    (shop.home / ".config/crewline").mkdir(parents=True)
    (shop.home / ".config/crewline/crewline.yaml").write_text(json.dumps(agent))
    shop.commit({".ai/crewline.yaml": None, "Makefile": "test:\n\tfalse\n", f"{API}/go.mod": "module api\n"})
    said = shop.crewline("doctor", cwd=shop.root / API).stdout
    assert f"(cd {API} && go test" in said and "make test" not in said


def test_what_a_package_cannot_say_is_refused(shop, api):
    own_settings(shop, database="postgresql://localhost/db")
    assert f"{API}/.ai/crewline.yaml:1" in shop.says("run", "fix", "x", cwd=api, code=2)
    own_settings(shop, gates=[GATE | {"dir": "../../.."}])
    said = shop.says("run", "fix", "x", cwd=api, code=2)
    assert f'{API}/.ai/crewline.yaml:1: "dir" should stay inside the repository' in said
    shop.write({"new/.ai/rules/a.md": "A rule."})
    assert "Commit it first" in shop.says("run", "fix", "x", cwd=shop.root / "new", code=2)


@pytest.mark.parametrize(
    "globs", [["*.md"], ["/a.md"], ["src/"], ["src/*.md"], ["**", "!a.md"], ["./src/a.md"]]
)
def test_globs_mean_in_a_package_what_they_mean_at_the_top(globs):
    moved = globs_from_top(globs, "apps/[id]")
    for path in ("a.md", "b.py", "src/a.md", "lib/src/a.md"):
        assert matches(moved, f"apps/[id]/{path}") == matches(globs, path)
        assert not matches(moved, path) and not matches(moved, f"apps/i/{path}")


def test_advice_names_the_settings_that_hold_the_gate(shop, api):
    own_settings(shop, setup=SETUP, gates=[GATE])
    said = shop.run("fix", "Greet", cwd=api).item["text"]
    assert f"need {API}/key.ignored" in said and f"`setup` in {API}/.ai/crewline.yaml" in said


def test_a_change_outside_the_package_is_named_since_its_gates_did_not_run(shop, api):
    shop.script("developer", fix=[{"write": {f"{API}/b.txt": "", "apps/web/a.txt": ""}}])
    run = shop.run("fix", "Greet", cwd=api)
    said = f"only the gates of {API} ran, but the change is also outside it: apps/web/a.txt."
    assert run.code == 0 and said in run.log, run
    assert said in shop.crewline("prove", run.branch, "--base", "trunk", cwd=api).stdout
