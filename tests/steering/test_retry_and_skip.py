"""`retry` and `skip` continue any task or run that has stopped, and repeat no call."""

import json

import pytest
from harness import until
from moves import ASKS, BROKEN, FINDING, MEND, counts, fail, feature_crew, held
from own_workflows import workflow

pytestmark = pytest.mark.scripted


def failed_feature(shop):
    feature_crew(shop)
    shop.script("developer", b=[ASKS, {"write": {"b.txt": "b"}}])
    run = fail(shop, shop.run("feature", "A shop", "--yes"), "b")
    assert (run.state, shop.calls("branch-reviewer")) == ("failed", [])
    return run


def test_retry_goes_on_from_the_kept_work_and_then_closes_the_feature(shop):
    run, before = failed_feature(shop), len(shop.calls())
    shop.says("tell", run.run, "b", "Count in dozens")
    shop.says("retry", run.run)
    done = shop.resume()
    assert "Count in dozens" in shop.calls("branch-reviewer")[0]["prompt"]
    assert (done.state, done.task("a")) == ("done", run.task("a"))
    assert {"half.txt", "b.txt"} <= set(shop.files(done.branch))
    later = [call["role"] for call in shop.calls()[before:]]
    assert later[:2] == ["developer", "branch-reviewer"] and len(later) == len(set(later))


def test_skip_lets_the_run_end_done_and_the_reviewer_knows_what_is_left_out(shop):
    run = failed_feature(shop)
    shop.says("skip", run.run, "b")
    done = shop.resume()
    assert (done.code, done.states) == (0, {"a": "done", "b": "skipped"})
    assert any("b was skipped" in warning for warning in done.warnings)
    assert "It counts" in shop.calls("branch-reviewer")[0]["prompt"].partition("were left out")[2]
    assert "+half" in shop.says("diff", run.run, "b")

    shop.says("retry", run.run, "b")
    done = shop.resume()
    assert (done.states["b"], len(shop.calls("branch-reviewer"))) == ("done", 2)
    assert not any("skipped" in warning for warning in done.warnings)
    assert "were left out" not in shop.calls("branch-reviewer")[1]["prompt"]


def test_closing_steps_do_not_run_again_when_nothing_new_has_landed(shop):
    run = failed_feature(shop)
    shop.says("skip", run.run, "b")
    shop.resume()
    shop.script("developer", b=[ASKS])
    shop.says("retry", run.run, "b")
    shop.resume()
    shop.says("skip", run.run, "b")
    assert (shop.resume().state, len(shop.calls("branch-reviewer"))) == ("done", 1)


def test_dependents_are_skipped_with_a_task_and_come_back_with_it(shop):
    shop.tasks(a=[], b=["a"], c=["b"], d=[])
    shop.script("developer", a=[ASKS, {}])
    run = shop.run()
    assert "b, c" in shop.says("skip", run.run, "a")
    assert shop.resume().states == {"a": "skipped", "b": "skipped", "c": "skipped", "d": "done"}
    assert f"crewline retry {run.run} a" in shop.says("retry", run.run, "b", code=2)
    shop.says("retry", run.run)
    assert shop.landed(shop.resume()) == [f"Build {id_}" for id_ in "dabc"]


def test_keep_dependents_builds_those_of_a_failed_task(shop):
    shop.tasks(a=[], b=["a"])
    shop.script("developer", a=[ASKS])
    run = fail(shop, shop.run(), "a")
    shop.says("skip", run.run, "a", "--keep-dependents")
    done = shop.resume()
    assert (done.state, done.states) == ("done", {"a": "skipped", "b": "done"})
    assert "a: Build a" in shop.calls(task="b")[0]["prompt"].partition("were left out")[2]


def test_fresh_drops_the_kept_work_and_tier_picks_the_agent(shop):
    strong = {
        "kind": "command",
        "run": """echo strong > a.txt; echo '{"status": "done"}' > $CREWLINE_RESULT""",
    }
    settings = json.loads((shop.root / ".ai/crewline.yaml").read_text())
    backends = settings["backends"] | {"strong": strong}
    shop.settings(backend="scripted", backends=backends, tiers={"critical": {"backend": "strong"}})
    shop.tasks(a=[])
    shop.script("developer", a=[ASKS])
    run = fail(shop, shop.run(), "a")
    shop.says("retry", run.run, "a", "--fresh", "--tier", "critical")
    done = shop.resume()
    assert shop.read(done.branch, "a.txt") == "strong" and "half.txt" not in shop.files(done.branch)


def test_retry_repeats_neither_an_earlier_step_nor_a_finished_review(shop):
    shop.settings(review=["code-reviewer", "spec-reviewer"], limits={"fix_rounds": 0})
    steps = [
        {"id": "notes", "agent": "documenter"},
        {"id": "code", "agent": "developer", "until": ["reviews"]},
    ]
    workflow(shop, {"id": "t", "tasks": [{"id": "a"}], "each": steps})
    shop.script("documenter", a=[{"write": {"docs/a.md": "A"}}])
    shop.script("spec-reviewer", a=[{"exit": 1, "raw": None}, {}])
    run = fail(shop, shop.run("w"), "a")
    shop.says("retry", run.run)
    assert shop.resume().state == "done"
    assert counts(shop) == {"documenter": 1, "developer": 1, "code-reviewer": 1, "spec-reviewer": 2}


def test_retry_does_not_clear_an_objection_that_stands(shop):
    shop.settings(review=["code-reviewer"], limits={"fix_rounds": 0})
    shop.tasks(a=[])
    shop.script("code-reviewer", a=[FINDING])
    run = fail(shop, shop.run(), "a")
    shop.says("retry", run.run)
    assert shop.resume().item["kind"] == "stuck"
    assert "More" in shop.calls("developer")[1]["prompt"]


def test_retry_of_a_stuck_task_tries_a_red_gate_again_before_it_pays_for_a_call(shop):
    shop.settings(
        gates=[{"name": "check", "run": f"test ! -e a.txt -o -e {shop.stage}/up"}], limits={"fix_rounds": 0}
    )
    shop.tasks(a=[])
    run = shop.run()
    (shop.stage / "up").touch()
    shop.says("retry", run.run, "a")
    assert (shop.resume().state, len(shop.calls())) == ("done", 1)


def test_a_step_that_fails_by_policy_keeps_its_work_for_a_retry(shop):
    shop.settings(limits={"fix_rounds": 0})
    each = [
        {"id": "code", "agent": "developer", "until": [{"run": "test ! -e broken"}], "on_failure": "fail"}
    ]
    workflow(shop, {"id": "t", "tasks": [{"id": "a"}], "each": each})
    shop.script("developer", a=[BROKEN, MEND])
    run = shop.run("w")
    shop.says("retry", run.run)
    shop.settings(limits={"fix_rounds": 1})
    assert "half.txt" in shop.files(shop.resume("--current-crew").branch)


def test_a_step_outside_the_tasks_is_retried_and_earlier_ones_are_not(shop):
    steps = [{"id": "draft", "agent": "researcher"}, {"id": "look", "run": f"test -e {shop.stage}/up"}]
    workflow(shop, *steps)
    shop.script("researcher", {"": [{"result": {"text": "Found"}}]})
    run = shop.run("w")
    for is_up in (False, True):
        if is_up:
            (shop.stage / "up").touch()
        shop.says("retry", run.run)
        assert shop.resume().state == ("done" if is_up else "failed")
    assert len(shop.calls()) == 1
    assert "no task" in shop.says("retry", run.run, code=2)


def test_a_refused_budget_is_asked_for_again(shop):
    shop.settings(limits={"budget_usd": 1})
    shop.tasks(a=[], b=["a"])
    shop.script("developer", a=[{"write": {"a.txt": ""}, "result": {"status": "done", "cost_usd": 2}}])
    run = shop.run()
    shop.says("reject", run.run)
    assert shop.resume().state == "failed"
    shop.says("retry", run.run)
    assert (shop.resume().item["kind"], len(shop.calls())) == ("budget", 1)
    assert shop.resume("--budget", "5").state == "done"


def test_an_effect_keeps_its_key_and_is_checked_before_it_is_tried_again(shop):
    effect = f"echo $CREWLINE_KEY >> {shop.stage}/keys; test -e {shop.stage}/up"
    step = {"id": "send", "effect": effect, "check": f"test -e {shop.stage}/sent", "reversible": True}
    workflow(shop, step)
    run = shop.run("w")
    shop.says("retry", run.run)
    assert shop.resume().state == "failed"
    (shop.stage / "sent").touch()
    shop.says("retry", run.run)
    assert shop.resume().effects[0]["state"] == "found"
    assert (shop.stage / "keys").read_text().split() == [shop.status().effects[0]["key"]] * 2


def test_skip_ends_a_live_call_and_keeps_its_edits(shop):
    shop.tasks(a=[], b=[])
    shop.script(
        "developer", a=[{"write": {"half.txt": "half"}, "sh": f"touch {shop.stage}/edited; {held(shop)}"}]
    )
    with shop.driving():
        until((shop.stage / "edited").exists)
        shop.says("skip", shop.status().run, "a")
    run = shop.status()
    assert (run.state, run.states) == ("done", {"a": "skipped", "b": "done"})
    assert "+half" in shop.says("diff", run.run, "a")


def test_a_cancelled_run_and_one_that_undid_its_effects_name_the_way_on(shop):
    steps = [{"id": "send", "effect": "true", "undo": "true"}, {"id": "look", "run": "false"}]
    workflow(shop, *steps)
    assert "--base crewline/" in shop.says("retry", shop.run("w").run, code=2)
    shop.tasks(a={"mode": "hitl"})
    run = shop.run()
    shop.says("cancel")
    assert "--base crewline/" in shop.says("skip", run.run, "a", code=2)
