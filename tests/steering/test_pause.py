"""`pause`, and what a call that was cut short leaves to the next."""

import os
import signal
import subprocess

import pytest
from harness import CREWLINE, until
from moves import ASKS, held


def edits_then_waits(shop):
    return f"test -e half.txt || {{ touch half.txt {shop.stage}/edited; {held(shop)}; }}; touch whole.txt"


def test_calls_under_way_finish_and_no_new_one_starts(shop):
    shop.tasks(a=[], b=["a"])
    shop.script("developer", a=[{"sh": edits_then_waits(shop)}])
    with shop.driving() as driver:
        until(shop.calls)
        shop.says("pause")
        (shop.stage / "go").touch()
    assert (driver.returncode, shop.status().state, len(shop.calls(log="finished"))) == (
        130,
        "interrupted",
        1,
    )
    assert (shop.resume().state, len(shop.calls())) == ("done", 2)
    assert "has ended" in shop.says("pause", code=2)


def test_the_advice_for_a_wrong_gate_pauses_a_working_run_first(shop):
    shop.settings(parallel=2)
    shop.tasks(a=[], b=[])
    shop.script("developer", a=[{"sh": edits_then_waits(shop)}], b=[{"write": {"broken": ""}}])
    with shop.driving():
        until(lambda: shop.calls("developer", "b") and shop.status().states["b"] == "waiting")
        run = shop.status().run
        retry = f"crewline retry {run} b && crewline resume {run} --current-crew"
        assert f"crewline pause {run} && {retry}" in shop.says("status")
        (shop.stage / "go").touch()
    said = shop.says("status")
    assert retry in said and "crewline pause" not in said
    assert "the advice is missing" in shop.says("answer", run, "b", code=2)


def test_edited_settings_reach_a_working_run_by_the_commands_that_retry_names(shop):
    shop.settings(parallel=2)
    shop.tasks(a=[], b=[])
    shop.script("developer", a=[{"sh": edits_then_waits(shop)}], b=[ASKS, ASKS, {"write": {"b.txt": "b"}}])
    run = shop.run("tasks", "tasks", "--detach").run
    until(lambda: shop.status().states.get("b") == "waiting")
    shop.settings(parallel=2, tiers={"senior": {"model": "large"}})
    said = shop.says("retry", run, "b", "--tier", "senior")
    assert f"crewline pause {run} && crewline resume {run} --current-crew" in said
    until(lambda: len(shop.calls("developer", "b")) == 2 and shop.status().states["b"] == "waiting")

    shop.says("pause")
    assert f"Continue with: crewline resume {run} --current-crew" in shop.says("retry", run, "b")
    command = [*CREWLINE, "resume", "--current-crew"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=shop.root, env=shop.env, text=True, **pipes) as resumed:
        first_line = resumed.stdout.readline()
        (shop.stage / "go").touch()
        rest = resumed.stdout.read()
    assert "is pausing. Waiting" in first_line and "differs in tiers.senior" in rest
    assert (resumed.returncode, len(shop.calls("developer", "a"))) == (0, 1)


@pytest.mark.parametrize("how", ["pause", "SIGINT", "SIGKILL"])
def test_the_next_call_goes_on_from_the_edits_of_one_that_was_cut_short(shop, how):
    shop.settings(limits={"fix_rounds": 0, "rounds": 1})
    shop.script("developer", fix=[{"sh": edits_then_waits(shop)}])
    with shop.driving("run", "fix", "Build it") as driver:
        until((shop.stage / "edited").exists)
        if how == "pause":
            shop.says("pause", "--now")
        else:
            os.killpg(driver.pid, getattr(signal, how))
    assert shop.status().state == "interrupted"
    run = shop.resume()
    assert {"half.txt", "whole.txt"} <= set(shop.files(run.branch))
    assert "cut short" in shop.calls()[1]["prompt"] and "developer: interrupted" in shop.says("log")
