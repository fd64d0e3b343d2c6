"""Rework continues the developer's conversation, through each real CLI. Only the model is scripted."""

import contextlib
import json
import re
import shutil
import signal
import time

import clis
import pytest
from harness import GREEN_UNLESS_BROKEN, need, until

from crewline.testing import Finish, HttpError, ScriptedModel, Shell, Stall, Write

TOKENS = 1100
"""Of each of the scripted model's answers."""
DONE = Finish({"status": "done", "summary": "Did it."})
FIRST = [Shell("touch broken a.txt; echo first-$((6 * 7))"), DONE]
EARLIER = "first-42"
"""Only the first call's tool gave this, so no prompt contains it."""
MEND = [Shell("mv broken mended || true"), DONE]
ASKS = Finish({"status": "blocked", "question": "Which?"})


@contextlib.contextmanager
def agent(shop, kind, script, **settings):
    need("bwrap")
    with ScriptedModel(script) as model:
        shop.env |= model.env(kind, shop.home) | {"PATH": clis.search_path()}
        shop.settings(**{"backend": kind, "backends": {}, "sandbox": "require"} | settings)
        shop.commit()
        yield model


def is_rework(request):
    return "# Why it was sent back" in request.prompt


def remembers(request):
    return EARLIER in json.dumps(request.body)


def mends(request):
    return (MEND if is_rework(request) else FIRST)[request.turn]


@pytest.mark.parametrize("kind", clis.KINDS)
def test_rework_goes_on_after_a_kill_and_each_answer_is_counted_once(shop, kind):
    stalled = []

    def script(request):
        if is_rework(request) and request.turn == 1 and not stalled:
            stalled.append(request)
            return Stall()
        return mends(request)

    with agent(shop, kind, script, tiers={"middle": {"effort": "low"}}) as model:
        with shop.driving("run", "fix", "Greet") as driver:
            until(lambda: stalled, 120)
            time.sleep(0.5)  # for the CLI to print what it has
            driver.kill()
        run = shop.resume()
    assert (run.code, run.warnings) == (0, []), run
    assert [remembers(each) for each in model.requests if is_rework(each)] == [True] * 4
    # Claude Code reports the input of the answer that stalled, and one token of its output.
    assert run.tokens == 5 * TOKENS + (1001 if kind == "claude" else 0)
    assert re.search(rf"\| developer \| 3 \| {run.tokens:,} \|", shop.says("report"))
    # Claude Code prices a call only at its end. The killed call's answer counts only if Claude Code saves
    # the conversation's cost before its sandbox is gone.
    costs = {"claude": [4 * 0.006, 5 * 0.006], "codex": [None], "opencode": [5 * 0.0045]}[kind]
    assert run.cost_usd in map(pytest.approx, costs)
    effort = {"claude": "output_config", "codex": "reasoning"}.get(kind)
    assert not effort or model.requests[0].body[effort]["effort"] == "low"
    assert not list(shop.home.rglob("conversations")), "they are kept only while the run lasts"


@pytest.mark.parametrize("kind", clis.KINDS)
def test_a_lost_conversation_falls_back_with_no_error(shop, kind):
    def script(request):
        return (MEND if "A: This" in request.prompt else [FIRST[0], ASKS])[request.turn]

    with agent(shop, kind, script) as model:
        run = shop.run("fix", "Greet")
        [kept] = [*shop.home.rglob("conversations"), *shop.home.glob("data/opencode")]
        shutil.rmtree(kept)
        shop.says("answer", run.run, "This")
        run = shop.resume()
    assert (run.code, run.warnings, run.tokens) == (0, [], 4 * TOKENS), run
    assert not remembers(model.requests[-1]) and "crash" not in run.log
    assert "| developer | 2 |" in shop.says("report")


@pytest.mark.parametrize("sandbox", ["require", "none"])
def test_a_reviewer_starts_clean_and_so_does_a_developer_after_a_round_with_no_progress(shop, sandbox):
    revise = {"verdict": "revise", "findings": [{"severity": "major", "message": "More"}]}
    reviews = iter([revise, revise, {"verdict": "approve"}])
    work = iter([Shell("touch a.txt; echo first-$((6 * 7))"), DONE, DONE, Write("b.txt", "b"), DONE])

    def script(request):
        return Finish(next(reviews)) if '"verdict"' in request.prompt else next(work)

    with agent(shop, "claude", script, review="auto", sandbox=sandbox) as model:
        run = shop.run("fix", "Greet")
    assert (run.code, run.cost_usd) == (0, pytest.approx(8 * 0.006)), run
    assert [remembers(each) for each in model.requests if is_rework(each)] == [True, False, False]
    reviewed = [each.body["messages"] for each in model.requests if '"verdict"' in each.prompt]
    assert [[each["role"] for each in messages].count("assistant") for messages in reviewed] == [0, 0, 0]


def test_a_conversation_that_has_grown_too_long_is_dropped_and_nobody_is_asked(shop):
    def script(request):
        is_too_long = is_rework(request) and remembers(request) and request.turn
        return (
            HttpError(400, "prompt is too long: 300000 tokens > 200000 maximum")
            if is_too_long
            else mends(request)
        )

    shop.env["DISABLE_COMPACT"] = "1"  # or it makes room by itself
    with agent(shop, "claude", script) as model:
        run = shop.run("fix", "Greet")
    assert run.code == 0 and "context overflow" in run.log, run
    assert not remembers(model.requests[-1])


def test_other_tasks_leave_a_conversation_its_workspace(shop):
    def script(request):
        task = re.search(r"# Task (\w):", request.prompt)[1]
        first = [Shell(f"touch broken {task}.txt; echo first-$((6 * 7))"), DONE]
        return (MEND if is_rework(request) else first)[request.turn]

    slow = GREEN_UNLESS_BROKEN | {"run": f"test $CREWLINE_TASK != a || sleep 3; {GREEN_UNLESS_BROKEN['run']}"}
    with agent(shop, "claude", script, gates=[slow]) as model:
        shop.tasks(a=[], b=[], c=[], d=[])
        assert shop.run().code == 0
    assert [remembers(each) for each in model.requests if is_rework(each)] == [True] * 8


def test_a_budget_of_tokens_stops_a_backend_that_reports_no_cost(shop):
    with agent(shop, "codex", mends, limits={"budget_tokens": 2 * TOKENS}) as model:
        run = shop.run("fix", "Greet")
        assert (run.item["kind"], run.cost_usd, len(model.requests)) == ("budget", None, 2), run
        assert "2,200 tokens" in run.item["text"] and "--budget-tokens N" in run.log
        assert shop.resume("--budget", "100").item["kind"] == "budget"
        assert shop.resume("--budget-tokens", "2201").code == 0


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_call_that_was_cut_off_counts_though_the_run_never_goes_on(shop, stop):
    with agent(shop, "claude", lambda request: [FIRST[0], Stall()][request.turn]) as model:
        with shop.driving("run", "fix", "Greet") as driver:
            until(lambda: len(model.requests) == 2)
            time.sleep(0.5)
            driver.send_signal(stop)
        assert shop.status().tokens == (TOKENS + 1001 if stop == signal.SIGINT else None)
        shop.says("cancel", shop.status().run)
    assert shop.status().tokens == TOKENS + 1001


def test_a_roles_cost_limit_is_not_charged_twice_for_its_earlier_calls(shop):
    shop.write({".ai/agents/developer.md": "---\nmax_cost_usd: 0.03\n---\nBuild it."})
    with agent(shop, "claude", mends):
        run = shop.run("fix", "Greet")
    assert (run.code, run.cost_usd) == (0, pytest.approx(0.024)), run
