"""Each class of failed call gets what it needs, and the budget stops new ones."""

import time

import pytest
from harness import until


def costing(usd):
    return [{"sh": "touch $CREWLINE_TASK.txt", "result": {"status": "done", "cost_usd": usd}}]


@pytest.mark.slow
@pytest.mark.parametrize("code", [0, 1])
def test_a_usage_limit_pauses_and_costs_no_round(shop, code):
    shop.settings(review=["code-reviewer"], limits={"fix_rounds": 0, "rounds": 1})
    notice = {"sh": 'echo "Claude AI usage limit reached|$(($(date +%s) + 3))"', "raw": None, "exit": code}
    shop.script("code-reviewer", fix=[notice, {}])
    run = shop.run("fix", "Build it")
    assert (run.code, len(shop.calls("developer")), len(shop.calls("code-reviewer"))) == (0, 1, 2)
    assert "is paused until" in run.log


@pytest.mark.slow
def test_status_says_until_when_a_run_is_paused(shop):
    reset = int(time.time()) + 3600
    shop.script("developer", fix=[{"sh": f"echo 'Claude AI usage limit reached|{reset}'", "raw": None}])
    with shop.driving("run", "fix", "Build it"):
        until(lambda: shop.calls(log="finished"))
        paused = until(lambda: shop.status().paused_until)
        assert paused.startswith(time.strftime("%Y-%m-%dT%H", time.gmtime(reset)))
        shop.says("cancel")
    assert len(shop.calls()) == 1


@pytest.mark.slow
@pytest.mark.real_jobs
def test_a_time_out_in_a_task_about_rate_limits_is_a_time_out_and_keeps_the_work(shop):
    shop.settings(limits={"timeout_s": 1.5, "fix_rounds": 0})
    chatter = "while :; do echo 'usage limit reached: 429 rate limit, resets 3pm'; sleep 0.1; done"
    shop.script("developer", fix=[{"write": {"limits.py": "half"}, "sh": chatter}])
    run = shop.run("fix", "Handle the usage limit")
    assert "time-out" in run.item["text"] and "timeout_s" in run.item["text"]
    assert "paused" not in run.log
    assert "+half" in shop.says("diff", run.run, "fix")


@pytest.mark.real_jobs
def test_an_invalid_result_gets_one_repair_call_that_keeps_the_files(shop):
    shop.script("developer", fix=[{"write": {"a.txt": ""}, "raw": "Done!"}, {}])
    run = shop.run("fix", "Build it")
    assert "a.txt" in shop.files(run.branch)
    assert "Repair the result" in shop.calls()[1]["prompt"]


@pytest.mark.slow
@pytest.mark.real_jobs
def test_a_gate_that_hangs_is_red(shop):
    shop.settings(
        gates=[{"name": "check", "run": "test ! -e fix.txt || sleep 600"}],
        limits={"gate_timeout_s": 1, "fix_rounds": 0},
    )
    assert "timed out" in shop.run("fix", "Build it").item["text"]


def test_the_budget_stops_new_calls_and_counts_across_restarts(shop):
    shop.settings(parallel=1, limits={"budget_usd": 1})
    shop.tasks(a=[], b=[], c=[], d=[])
    shop.script("developer", {"*": costing(0.6)})
    run = shop.run()
    assert (run.code, run.item["kind"], run.cost_usd, len(shop.landed(run))) == (3, "budget", 1.2, 2)
    assert (shop.resume().code, len(shop.calls())) == (3, 2)
    assert (shop.resume("--budget", "1.5").item["kind"], len(shop.calls())) == ("budget", 3)
    run = shop.resume("--budget", "5")
    assert (run.code, run.cost_usd, len(shop.landed(run))) == (0, 2.4, 4)
