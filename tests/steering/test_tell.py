"""`tell`: a note reaches its task, and the task does not land before its developer has seen it."""

import pytest
from harness import until
from moves import ASKS, counts, held

pytestmark = pytest.mark.scripted


def readers_of(shop, note):
    return {(call["role"], call["task"]) for call in shop.calls() if note in call["prompt"]}


def test_a_note_reaches_the_developer_and_the_reviewer_of_its_task_and_nobody_else(shop):
    shop.settings(review=["code-reviewer"])
    shop.tasks(a=[], b=["a"], c=["a"])
    shop.script("developer", a=[ASKS, {}])
    run = shop.run()
    shop.says("tell", run.run, "b", "Use tabs")
    assert "still waits" in shop.says("tell", run.run, "a", "Keep it short")
    shop.says("tell", run.run, "Write {{ in }} French")
    shop.says("answer", run.run, "Blue")
    assert shop.resume().state == "done"
    assert readers_of(shop, "Use tabs") == {("developer", "b"), ("code-reviewer", "b")}
    assert {task for _, task in readers_of(shop, "Write {{ in }} French")} == set("abc")
    assert len(shop.calls()) == 7
    assert "b: a note: Use tabs" in shop.says("log")


def test_a_note_after_the_reviews_sends_the_work_back_and_asks_for_the_landing_again(shop):
    shop.settings(review=["code-reviewer"], limits={"fix_rounds": 0, "rounds": 1})
    shop.tasks(a={"mode": "hitl"})
    shop.script("developer", a=[{"write": {"a.txt": "one"}}, {"write": {"a.txt": "two"}}])
    shop.says("approve", shop.run().run)
    run = shop.resume()
    shop.says("tell", run.run, "a", "Say two")
    shop.says("approve", run.run)
    assert "changed since it was approved" in shop.resume().item["text"]
    shop.says("approve", run.run)
    assert shop.read(shop.resume().branch, "a.txt") == "two"
    assert counts(shop) == {"developer": 2, "code-reviewer": 2}


def test_a_note_during_a_call_goes_to_the_developer_before_any_reviewer_is_paid(shop):
    shop.settings(review=["code-reviewer"])
    shop.script("developer", fix=[{"write": {"a.txt": "one"}, "sh": held(shop)}, {"write": {"a.txt": "two"}}])
    with shop.driving("run", "fix", "Build it"):
        run = until(shop.calls)[0]["run"]
        assert "takes it now" in shop.says("tell", run, "fix", "Say two")
        (shop.stage / "go").touch()
    assert shop.read(shop.status().branch, "a.txt") == "two"
    assert [call["role"] for call in shop.calls()] == ["developer", "developer", "code-reviewer"]


def test_now_ends_the_call_and_the_next_goes_on_from_its_edits_with_no_round_used(shop):
    shop.settings(limits={"fix_rounds": 0, "rounds": 1})
    once = f"test -e half.txt || {{ touch half.txt {shop.stage}/edited; sleep 600; }}; touch whole.txt"
    shop.script("developer", fix=[{"sh": once}])
    with shop.driving("run", "fix", "Build it"):
        until((shop.stage / "edited").exists)
        shop.says("tell", shop.status().run, "Hurry", "--now")
    run = shop.status()
    assert run.state == "done" and {"half.txt", "whole.txt"} <= set(shop.files(run.branch))
    assert all(words in shop.calls()[1]["prompt"] for words in ("Hurry", "cut short"))


def test_a_note_that_nobody_would_read_is_refused(shop):
    shop.tasks(a=[])
    run = shop.run().run
    assert "has landed" in shop.says("tell", run, "a", "Too late", code=2)
    assert "crewline add" in shop.says("tell", run, "Too late", code=2)
    assert 'Did you mean "a"' in shop.says("tell", run, "A", "Hello", code=2)
    assert "is a task" in shop.says("tell", run, "a", code=2)
    assert "empty" in shop.says("tell", run, " ", code=2)


def test_a_note_that_no_agent_got_to_read_is_a_warning(shop):
    shop.write({".ai/workflows/w.yaml": "steps: [{id: ok, approve: Good}]"})
    run = shop.run("w")
    shop.says("tell", run.run, "Be brief")
    shop.says("approve", run.run)
    assert "no agent was called after this note: Be brief" in shop.resume().warnings
