"""`add`: one more task, after which the closing steps see what is new."""

import re

import pytest
from harness import until
from moves import FINDING, feature_crew, held
from own_workflows import workflow

from crewline.runs.inbox import waiting
from crewline.runs.project import Project

pytestmark = pytest.mark.scripted


def test_a_done_feature_reopens_and_its_closing_steps_run_again(shop):
    feature_crew(shop)
    run, before = shop.run("feature", "A shop", "--yes"), len(shop.calls())
    assert "Added print-a-receipt" in shop.says("add", run.run, "Print a receipt")
    assert shop.status().state == "interrupted"
    done = shop.resume()
    assert (done.state, done.branch, shop.landed(done)[-1]) == ("done", run.branch, "Print a receipt")
    assert [call["role"] for call in shop.calls()[before:]][:2] == ["developer", "branch-reviewer"]
    assert "Print a receipt" in shop.calls("branch-reviewer")[1]["prompt"].partition("were added")[2]
    calls = len(shop.calls())
    assert (shop.resume().state, len(shop.calls())) == ("done", calls)


def test_a_task_file_keeps_its_front_matter_and_may_need_a_task_of_the_run(shop):
    shop.tasks(a=[])
    run = shop.run()
    shop.write({"tasks/b.md": "\ufeff---\r\ndepends_on: [a]\r\nmode: hitl\r\n---\r\n# Build b\r\n"})
    shop.says("add", run.run, "tasks/b.md")
    assert shop.resume().item["text"].startswith("Start b: Build b?")
    assert [item.task for _, item in waiting(Project.at(shop.root))] == ["b"]
    assert "already has" in shop.says("add", run.run, "tasks/b.md", code=2)
    assert "no such file" in shop.says("add", run.run, "tasks/c.md", code=2)
    assert 'no task "x"' in shop.says("add", run.run, "More", "--after", "x", code=2)


def test_an_approval_of_the_branch_does_not_cover_a_task_that_is_added_later(shop):
    steps = [{"id": "build", "tasks": [{"id": "a"}]}, {"id": "ok", "approve": "Good?"}]
    workflow(shop, *steps)
    run = shop.run("w")
    shop.says("reject", run.run, "--reason", "More")
    shop.says("approve", run.run, shop.resume().item["id"])
    shop.says("add", run.run, "Third", "--id", "c")
    assert set(shop.resume().states.values()) == {"done"}
    shop.says("approve", run.run)
    assert shop.landed(shop.resume()) == ["a", "More", "Third"]


def test_a_live_run_that_is_in_its_closing_steps_goes_back_for_it(shop):
    feature_crew(shop)
    shop.script("branch-reviewer", {"": [{"sh": held(shop)}]})
    with shop.driving("run", "feature", "A shop", "--yes"):
        run = until(lambda: shop.calls("branch-reviewer"))[0]["run"]
        shop.says("add", run, "Print a receipt", "--id", "c")
        (shop.stage / "go").touch()
    assert (shop.status().state, shop.status().states["c"]) == ("done", "done")
    assert (len(shop.calls("branch-reviewer")), len(shop.calls("documenter"))) == (2, 1)


def test_resume_drives_it_on_in_the_background_and_each_end_is_notified(shop):
    shop.settings(notify=f"echo $CREWLINE_EVENT >> {shop.stage}/told")
    run = shop.run("fix", "First")
    assert "in the background" in shop.says("add", run.run, "Second", "--resume")
    until(lambda: (shop.stage / "told").read_text() == "done\ndone\n")
    assert shop.landed(shop.status()) == ["First", "Second"]


def test_a_run_with_no_tasks_says_what_to_do_instead(shop):
    feature_crew(shop)
    assert "crewline tell" in shop.says("add", shop.run("feature", "A shop").run, "More", code=2)


def test_a_reason_that_the_run_has_not_acted_on_is_not_dropped(shop):
    steps = [{"id": "build", "tasks": [{"id": "a"}]}, {"id": "ok", "approve": "Good?"}]
    workflow(shop, *steps)
    run = shop.run("w")
    shop.says("reject", run.run, "--reason", "Not like this")
    assert "First: crewline resume" in shop.says("add", run.run, "More", code=2)
    shop.resume()
    shop.says("add", run.run, "More")
    assert shop.landed(shop.resume()) == ["a", "Not like this", "More"]


def test_a_closing_step_that_starts_afresh_keeps_its_advice_and_names_its_earlier_work(shop):
    feature_crew(shop)
    shop.settings(limits={"fix_rounds": 0})
    shop.script("branch-reviewer", {"": [FINDING, FINDING, {}]})
    shop.script("developer", {"": [{"write": {"fix.txt": "paid for"}}]})
    run = shop.run("feature", "A shop", "--yes")
    shop.says("answer", run.run, "Mind the till")
    shop.resume()
    shop.says("add", run.run, "More")
    shop.script("branch-reviewer")  # its calls are counted from 1 again, and it now approves
    done = shop.resume()
    assert done.state == "done" and "Mind the till" in shop.calls("branch-reviewer")[-1]["prompt"]
    [ref] = re.findall(r"refs/crewline/found/\w+", " ".join(done.warnings))
    shop.git("merge", "-q", done.branch)
    shop.unchecked("clean", "--merged")
    assert shop.read(ref, "fix.txt") == "paid for"
    assert f"git branch {done.branch}" in shop.says("add", run.run, "Yet more", code=2)
