"""Tasks that wait for a person, while the others go on."""

import json

import pytest
from harness import until

pytestmark = pytest.mark.scripted
BLOCKED = {"result": {"status": "blocked", "question": "Which currency?"}}
HONEST = {"sh": "rm -f broken; touch $CREWLINE_TASK.txt"}


def test_after_an_answer_only_the_stuck_task_and_its_dependent_run(shop):
    shop.settings(limits={"fix_rounds": 0})
    shop.tasks(a=[], b=[], c=["b"])
    shop.script("developer", b=[{"write": {"broken": ""}}, HONEST])
    said = shop.says("run", "tasks", "tasks", code=3)
    run = shop.status()
    assert run.states == {"a": "done", "b": "waiting", "c": "pending"}
    assert "it is broken" in run.task("b")["reason"] and run.task("c")["reason"] == "it needs b"
    assert f'crewline answer {run.run} b "…"' in said and f"diff {run.run} {run.item['id']}" in said
    shop.says("answer", run.run, "b", "Remove the file")
    assert shop.resume().code == 0
    assert [call["task"] for call in shop.calls()[2:]] == ["b", "c"]
    assert "Remove the file" in shop.calls()[2]["prompt"]


def test_a_rejection_with_no_reason_fails_the_task_and_skips_its_dependents(shop):
    shop.tasks(a=[], b=["a"], c=["b"], d=[])
    shop.script("developer", a=[BLOCKED])
    run = shop.run("tasks", "tasks", "--yes")
    assert (run.item["kind"], run.item["task"], run.item["text"]) == ("question", "a", "Which currency?")
    shop.says("reject", run.run)
    run = shop.resume()
    assert (run.code, run.states) == (1, {"a": "failed", "b": "skipped", "c": "skipped", "d": "done"})


@pytest.mark.slow
@pytest.mark.parametrize("front", [{"mode": "hitl"}, {"tier": "critical", "verify": "test -e a.txt"}])
def test_yes_decides_nothing_about_a_task_that_needs_a_person(shop, front):
    shop.tasks(a=front)
    run = shop.run("tasks", "tasks", "--yes")
    assert (run.item["kind"], shop.calls()) == ("approval", [])
    shop.says("approve", run.run, "a")
    run = shop.resume()
    assert ("a.txt" in shop.says("status"), shop.landed(run)) == (True, [])
    shop.says("approve", run.run, run.item["id"])
    assert (shop.resume().code, len(shop.calls())) == (0, 1)


@pytest.mark.slow
def test_a_live_run_takes_a_decision_at_once(shop):
    shop.tasks(a=[], b=[])
    hold = f"until [ $(grep -c '\"a\"' {shop.stage}/finished.jsonl) = 2 ]; do sleep 0.1; done; touch b.txt"
    shop.script("developer", a=[BLOCKED, HONEST], b=[{"sh": hold}])
    with shop.driving() as driver:
        until(shop.calls)
        until(lambda: shop.status().waiting)
        run = shop.status()
        assert (run.state, run.states) == ("running", {"a": "waiting", "b": "running"})
        assert "another process is driving" in shop.says("resume", code=2)
        shop.says("answer", run.run, "Euros")
    assert driver.returncode == 0


@pytest.mark.slow
def test_a_run_keeps_its_own_tasks_and_crew_and_says_how_to_take_an_edit(shop):
    shop.tasks(a=[])
    shop.script("developer", a=[BLOCKED, HONEST])
    run = shop.run()
    shop.write({"tasks/a.md": "# Something else\n"})
    shop.settings(gates=[{"name": "new", "run": "false"}])
    shop.says("answer", run.run, "Euros")
    run = shop.resume()
    assert (run.code, shop.landed(run)) == (0, ["Build a"])
    assert "tasks/a.md has changed" in run.warnings[0] and f"crewline tell {run.run} a" in run.warnings[0]


@pytest.mark.slow
def test_a_key_starts_one_run_even_at_the_same_moment(shop):
    keyed = ("run", "fix", "Build it", "--key", "nightly")
    with shop.driving(*keyed) as first, shop.driving(*keyed) as second:
        pass
    assert (first.returncode, second.returncode, len(shop.calls())) == (0, 0, 1)
    assert len(json.loads(shop.says("runs", "--json"))) == 1


@pytest.mark.slow
@pytest.mark.end_to_end
def test_a_detached_run_goes_on_by_itself(shop):
    shop.script("developer", fix=[{"sh": f"until [ -e {shop.stage}/go ]; do sleep 0.1; done; touch a.txt"}])
    run = shop.run("fix", "Build it", "--detach")
    assert (run.code, run.state) == (0, "running")
    (shop.stage / "go").touch()
    assert "the run is done" in shop.says("log", "--follow")
