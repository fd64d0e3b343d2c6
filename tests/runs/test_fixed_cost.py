"""What a run need not do again, or wait for: `setup`, and the gates on its base."""

import json
import shlex

import pytest
from harness import need, until
from moves import feature_crew, held

from crewline.jobs import green_trees

QUESTION = {"result": {"status": "ask", "question": "For whom?"}}
SETTLED = {"result": {"status": "done", "summary": "Clear."}}


def logging(shop, name):
    return f'echo "$PWD" >> {shop.stage}/{name}'


def places(shop, name):
    """The workspaces in which that command ran."""
    file = shop.stage / name
    return [line.split("/")[-3] for line in file.read_text().splitlines()] if file.exists() else []


def ran_on_the_base(shop):
    return "the base is green" not in shop.run("fix", "Greet").log


@pytest.mark.scripted
def test_a_green_base_is_remembered_until_something_about_it_changes(shop, monkeypatch):
    gate = {"name": "check", "run": "true"}
    shop.settings(gates=[gate], carry=["keys.ignored"])
    shop.write({"keys.ignored": "one"})
    assert [ran_on_the_base(shop), ran_on_the_base(shop)] == [True, False]
    for change in (
        lambda: shop.write({"keys.ignored": "two"}),
        lambda: shop.env.update(DATABASE="other"),
        lambda: shop.settings(gates=[gate | {"run": ":"}], carry=["keys.ignored"]),
        lambda: shop.commit({"new.txt": "new"}),
        lambda: monkeypatch.setattr(green_trees, "_KEPT_S", 0),
    ):
        change()
        assert ran_on_the_base(shop)


@pytest.mark.scripted
def test_a_red_base_is_not_remembered_and_a_merged_head_is(shop):
    shop.settings(gates=[{"name": "check", "run": "test -e fix.txt"}])
    shop.commit()
    assert "red before any change" in shop.run("fix", "Greet").log
    run = shop.run("fix", "Greet")
    assert "red before any change" in run.log
    shop.git("merge", "-q", run.branch)
    shop.script("developer", fix=[{"write": {"more.txt": "more"}}])
    assert not ran_on_the_base(shop)


def test_the_first_run_takes_the_workspace_and_the_result_of_init(shop):
    agent = (shop.root / ".ai/crewline.yaml").read_text()
    shop.commit({".ai/crewline.yaml": None, "Makefile": 'test:\n\t@echo "$$PWD" >> $$LOG\n'})
    shop.env |= {"LOG": str(shop.stage / "gates"), "PATH": str(without_sandbox(shop))}
    shop.says("init", may_write=[".ai/crewline.yaml"])
    assert "\nreview: auto\n" in (shop.root / ".ai/crewline.yaml").read_text()
    (shop.home / ".config/crewline").mkdir(parents=True)
    (shop.home / ".config/crewline/crewline.yaml").write_text(agent)
    run = shop.run("fix", "Greet")
    assert run.code == 0 and "the base is green" in run.log, run
    assert places(shop, "gates") == ["gate-1", "gate-1", "fresh-1"]


def without_sandbox(shop):
    """A PATH with no bwrap, so that the gate can keep its log."""
    (folder := shop.stage / "bin").mkdir()
    for name in ("git", "make", "sh", "echo"):
        (folder / name).symlink_to(need(name))
    return folder


def interview(shop, setup):
    feature_crew(shop)
    shop.script("interviewer", {"": [QUESTION, SETTLED]})
    shop.settings(setup=setup, gates=[{"name": "check", "run": logging(shop, "gates")}])
    return shop.run("feature", "A shop")


def test_the_first_question_does_not_wait_for_setup_which_goes_on_meanwhile(shop):
    run = interview(shop, f"{held(shop)}; {logging(shop, 'setups')}")
    assert (run.code, run.item["text"], places(shop, "setups")) == (3, "For whom?", []), run

    (shop.stage / "go").touch()
    until(lambda: places(shop, "gates") and not shop.processes())
    shop.says("answer", run.run, "Clerks")
    assert shop.resume().item["kind"] == "approval"
    assert (sorted(places(shop, "setups")), places(shop, "gates")) == (["agent-1", "gate-1"], ["gate-1"])


def test_no_other_role_is_paid_before_the_base_is_known(shop):
    run = interview(shop, "echo 'no such package'; exit 1")
    shop.says("answer", run.run, "Clerks")
    assert "no such package" in shop.resume().item["text"]
    assert {call["role"] for call in shop.calls()} == {"interviewer"}


def test_cancel_ends_the_setup_that_was_going_on(shop):
    run = interview(shop, held(shop))
    until(shop.processes)
    shop.says("cancel", run.run)
    until(lambda: not shop.processes())


@pytest.mark.parametrize(("code", "crashes"), [(127, 0), (1, 1)])
def test_an_interviewer_that_needs_setup_gets_it(shop, code, crashes):
    feature_crew(shop)
    shop.script("interviewer", {"": [QUESTION]})
    usual = json.loads((shop.root / ".ai/crewline.yaml").read_text())["backends"]["scripted"]["run"]
    backend = {"kind": "command", "run": f"test -e installed.ignored || exit {code}; {shlex.join(usual)}"}
    shop.settings(setup="touch installed.ignored", backends={"scripted": backend})
    run = shop.run("interview", "A shop")
    assert (run.item["text"], run.log.count("crash")) == ("For whom?", crashes), run


@pytest.mark.parametrize("parallel", [1, 2])
def test_a_setup_that_cannot_run_twice_at_once_still_works(shop, parallel):
    alone = f"mkdir {shop.stage}/busy && sleep 0.5 && rmdir {shop.stage}/busy"
    shop.settings(setup=alone, parallel=parallel)
    assert shop.run("fix", "Greet").code == 0
