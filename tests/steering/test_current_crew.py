"""`resume --current-crew` uses today's .ai/ for what is to come, and the run's own crew for its past."""

import pytest
from moves import ASKS, FINDING, counts
from own_workflows import workflow

pytestmark = pytest.mark.scripted


def waits_in_b(shop, **settings):
    shop.settings(**settings)
    shop.tasks(a=[], b=["a"], c=["b"])
    shop.script("developer", b=[ASKS, {"write": {"b.txt": "b"}}])
    return shop.run()


def test_a_plain_resume_says_what_differs_and_the_flag_takes_it(shop):
    run = waits_in_b(shop)
    assert shop.resume().warnings == run.warnings
    shop.settings(review=["code-reviewer"], parallel=3)
    shop.write({".ai/rules/tone.md": "Be brief"})
    [notice] = set(shop.resume().warnings) - set(run.warnings)
    assert all(words in notice for words in ("review", "parallel", "the rule tone", "--current-crew"))

    taken = shop.resume("--current-crew")
    assert "the rule tone" in taken.log and (taken.item, taken.warnings) == (run.item, run.warnings)
    shop.says("answer", run.run, "Blue")
    assert shop.resume().state == "done"
    assert [call["task"] for call in shop.calls("code-reviewer")] == ["b", "c"]
    assert ["Be brief" in call["prompt"] for call in shop.calls("developer")] == [False, False, True, True]


def test_retry_names_the_flag_only_when_the_crew_was_edited(shop):
    shop.tasks(b=[])
    shop.script("developer", b=[ASKS, ASKS])
    run = shop.run().run
    said = shop.says("retry", run, "b", "--tier", "senior")
    assert "no `tiers.senior`" in said and "--current-crew" not in said

    shop.resume()
    shop.settings(tiers={"senior": {"model": "large"}})
    said = shop.says("retry", run, "b", "--tier", "senior")
    assert "no `tiers.senior`" not in said
    assert said.endswith(f"yet: tiers.senior.\nContinue with: crewline resume {run} --current-crew\n")


def test_retry_says_that_edited_settings_cannot_be_read(shop):
    shop.tasks(b=[])
    shop.script("developer", b=[ASKS])
    run = shop.run().run
    shop.settings(tiers={"senior": {"backend": "nosuch"}})
    said = shop.says("retry", run, "b", "--tier", "senior")
    assert "the run can't take edits to .ai/" in said and "nosuch" in said


def test_the_past_is_read_under_the_crew_that_made_it(shop):
    shop.settings(review=["code-reviewer"])
    shop.tasks(a=[])
    shop.script("code-reviewer", a=[FINDING])
    shop.script("developer", a=[{"write": {"a.txt": "a"}}, ASKS, ASKS, {}])
    run = shop.run()
    shop.settings(review=["spec-reviewer"], limits={"fix_rounds": 0})
    for flags in (["--current-crew"], []):
        shop.says("answer", run.run, "Blue")
        last = shop.resume(*flags)
    assert (last.state, counts(shop)) == ("done", {"developer": 4, "code-reviewer": 1, "spec-reviewer": 1})


def test_a_new_gate_holds_for_open_tasks(shop):
    run = waits_in_b(shop)
    shop.settings(gates=[{"name": "test", "run": "test ! -e half.txt"}], limits={"fix_rounds": 0})
    shop.says("answer", run.run, "Blue")
    assert "test failed" in shop.resume("--current-crew").item["text"]


def test_a_mended_gate_lands_a_stuck_task_with_no_new_call(shop):
    shop.settings(gates=[{"name": "check", "run": "test ! -e fix.txt"}], limits={"fix_rounds": 0})
    run = shop.run("fix", "Build it")
    shop.settings()
    shop.says("retry", run.run, "fix")
    assert (shop.resume("--current-crew").state, len(shop.calls())) == ("done", 1)


@pytest.mark.real_jobs
def test_a_wrong_setup_is_no_dead_end(shop):
    shop.settings(setup="false")
    assert "--current-crew" in shop.run("fix", "Build it").item["text"]
    shop.settings(setup="true")
    assert shop.resume("--current-crew").state == "done"


@pytest.mark.parametrize("changed", ["to come", "begun"])
def test_a_workflow_is_taken_unless_it_would_change_the_past(shop, changed):

    ask, write = {"id": "ok", "approve": "Good?"}, {"id": "note", "write": "new.txt", "text": "New"}
    workflow(shop, ask, write | {"write": "old.txt"})
    run = shop.run("w")
    workflow(shop, *([ask, write] if changed == "to come" else [write, ask]))
    shop.says("approve", run.run)
    done = shop.resume("--current-crew")
    assert ("new.txt" if changed == "to come" else "old.txt") in shop.files(done.branch)
    assert ("keeps its own workflows" in done.log) == (changed == "begun")
