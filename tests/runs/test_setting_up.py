"""`init`, `doctor`, `clean`, and a run with no settings."""

import re

import pytest
from harness import need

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
