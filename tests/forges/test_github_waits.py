"""Pull requests of a run that waited, against the stand-in for GitHub."""

import fake_github
import pytest
from fake_github import check_run
from harness import until

pytestmark = pytest.mark.slow

READY = ["prd-1", "ready-for-agent"]


@pytest.fixture
def hub(shop):
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)
        hub.configure(shop, poll_s=0.02, ci_start_s=60)
        for role in ("knowledge-keeper", "documenter"):
            shop.script(role, {"*": [{}]})
        hub.add_issue("Reports", "People need reports.", ["prd", "prd-1"])
        hub.add_issue("Export", "Export them.", READY)
        yield hub


@pytest.mark.parametrize("reason", [["--reason", "Do not go on"], []])
def test_a_red_merge_that_nobody_proved_fails_its_task_when_it_is_rejected(shop, hub, reason):
    def break_the_base():
        other = shop.folder / "other"
        [pull] = hub.pulls.values()
        shop.git("clone", "-q", "-b", pull["base"], str(hub.bare), str(other))
        (other / "broken").touch()
        for command in (["add", "."], ["commit", "-qm", "From outside"], ["push", "-q"]):
            shop.git(*command, cwd=other)

    hub.before["pulls_merge"].append(break_the_base)
    stuck = shop.run("prd", "#1", "--yes")
    assert stuck.item["kind"] == "stuck" and "nobody proved" in stuck.item["text"]
    shop.says("reject", stuck.run, *reason)
    failed = shop.resume()
    assert (failed.states, failed.state) == ({"2": "failed"}, "failed")
    assert not reason or reason[1] in failed.task("2")["reason"]
    assert (hub.issues[2]["state"], len(hub.pulls), len(shop.calls())) == ("open", 1, 1)


@pytest.mark.parametrize("stop", ["question", "kill"])
def test_a_resumed_run_waits_for_a_check_that_an_earlier_pull_request_had(shop, hub, stop):
    hub.blocked_by[hub.add_issue("Print", "Print them.", READY)] = [2]
    polls, is_resumed, merged_after = [], False, []

    def ci(commit):
        """On the second pull request, the slow check shows itself only at the sixth look after the resume."""
        is_second = "3.txt" in hub.git("ls-tree", commit)
        if is_second:
            polls.append(is_resumed)
        has_slow = not is_second or polls.count(True) >= 6
        return [check_run("quick", "success"), *([check_run("slow", "success", 7002)] if has_slow else [])]

    hub.ci = ci
    hub.before["pulls_merge"] += [lambda: merged_after.append(polls.count(True))] * 2
    if stop == "kill":
        with shop.driving("run", "prd", "#1", "--yes") as driver:
            until(lambda: len(polls) > 3)
            driver.kill()
    else:
        blocked = {"result": {"status": "blocked", "question": "On paper?"}}
        shop.script("developer", {"3": [blocked, {"write": {"3.txt": ""}}]})
        shop.says("answer", shop.run("prd", "#1", "--yes").run, "Yes")
    is_resumed = True
    assert shop.resume().states == {"2": "done", "3": "done"}
    assert merged_after[1] >= 6
