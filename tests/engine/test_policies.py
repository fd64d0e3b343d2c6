"""Failure policies, the breaker, cards and contracts."""

import json

import pytest
from harness import until
from own_workflows import workflow

pytestmark = pytest.mark.slow
GOOD = {"result": {"text": "good"}}
FAULTS = {
    "time-out": {"sh": "sleep 60"},
    "usage limit": {"sh": "echo 'Claude AI usage limit reached|4102444800'", "raw": None},
    "invalid result": {"raw": "{"},
}
each_fault = pytest.mark.parametrize(
    "fault",
    [pytest.param(name, marks=pytest.mark.real_jobs if name == "time-out" else ()) for name in FAULTS],
)


def crew(shop, card="", **step):
    steps = [{"id": "s", "agent": "writer", **step}, {"id": "see", "approve": "{{ steps.s }}"}]
    shop.write(
        {
            ".ai/workflows/w.yaml": json.dumps({"steps": steps}),
            ".ai/agents/writer.md": f"---\ncontract: document\n{card}\n---\nWrite.",
        }
    )


def backends(shop, limits=None, **first):
    scripted = json.loads((shop.root / ".ai/crewline.yaml").read_text())["backends"]["scripted"]
    spare = {"kind": "command", "run": """echo '{"text": "spare"}' > $CREWLINE_RESULT"""}
    shop.write({".ai/agents/spare.md": "---\ncontract: document\nbackend: spare\n---\nWrite."})
    both = {"scripted": scripted | first, "spare": spare}
    shop.settings(backend="scripted", backends=both, limits={"fix_rounds": 0, **(limits or {})})


@each_fault
@pytest.mark.parametrize("policy", ["fail", "ask", "fallback", "last_good", "skip"])
def test_each_policy_under_each_fault(shop, policy, fault):
    backends(shop)
    more = {"fallback": {"fallback": "spare"}, "last_good": {"max_age_s": 600}}.get(policy, {})
    if policy == "last_good":
        crew(shop, on_failure=policy, **more)
        shop.script("writer", {"": [GOOD]})
        shop.run("w")
    crew(shop, "timeout_s: 0.3" if fault == "time-out" else "", on_failure=policy, **more)
    shop.script("writer", {"": [FAULTS[fault]]})
    if (policy, fault) == ("ask", "usage limit"):  # nobody is needed: it waits for the reset
        with shop.driving("run", "w") as driver:
            until(shop.calls)
            assert until(lambda: shop.status().paused_until)
            driver.kill()
        return
    run = shop.run("w")
    if policy in ("fail", "ask"):
        text = run.reason if policy == "fail" else run.item["text"]
        assert fault in text and not run.degraded
        assert ("Answer to try again." in text) == (policy == "ask")  # a failed run takes no answer
        return
    assert {"fallback": "spare", "last_good": "good", "skip": "{}"}[policy] in run.item["text"]
    assert fault in run.degraded[0]
    if fault == "invalid result":
        assert "degraded: s:" in shop.says("status") and "## Degraded" in shop.says("report")


def test_a_last_good_result_that_is_too_old_fails(shop):
    crew(shop, on_failure="last_good", max_age_s=0.01)
    shop.script("writer", {"": [GOOD]})
    shop.run("w")
    shop.script("writer", {"": [FAULTS["invalid result"]]})
    assert "no good result" in shop.run("w").reason


@each_fault
def test_the_breaker_is_shared_by_runs(shop, fault):
    limits = {"breaker_failures": 2, "fix_rounds": 1, "timeout_s": 2 if fault == "time-out" else 60}
    backends(shop, limits, fallback="spare")
    crew(shop)
    shop.script("writer", {"": [FAULTS[fault]]})
    for run in (shop.run("w"), shop.run("w")):
        assert "spare" in run.item["text"] and "circuit breaker" in run.degraded[0]
    assert len(shop.calls()) == (1 if fault == "usage limit" else 2)


def test_a_breaker_closes_again(shop):
    backends(shop, {"breaker_failures": 1, "breaker_s": 0.01}, fallback="spare")
    crew(shop)
    shop.script("writer", {"": [FAULTS["invalid result"], GOOD]})
    shop.run("w")
    shop.script("writer", {"": [GOOD]})
    assert not shop.run("w").degraded


def test_a_skipped_reviewer_degrades_the_run_and_skipped_work_never_lands(shop):
    shop.settings(review=["careful"])
    shop.write({".ai/agents/careful.md": "---\non_failure: skip\n---\nReview."})
    shop.script("careful", fix=[FAULTS["invalid result"]])
    done = shop.run("fix", "Add")
    assert done.state == "done" and "review by careful was skipped" in done.degraded[0]
    step = {"id": "s", "agent": "developer", "until": [{"run": "false"}], "on_failure": "skip"}
    workflow(shop, step)
    skipped = shop.run("w")
    assert (skipped.state, shop.landed(skipped)) == ("done", [])


def test_a_roles_cost_limit_and_a_workflows_budget_stop_calls(shop):
    crew(shop, "max_cost_usd: 1", until=[{"run": "false"}])
    shop.script("writer", {"": [{"result": {"text": "dear", "cost_usd": 1}}]})
    assert "max_cost_usd" in shop.run("w").item["text"]
    shop.write({".ai/workflows/w.yaml": "budget_usd: 0\nsteps: [{id: s, agent: writer}]"})
    assert (shop.run("w").item["kind"], len(shop.calls())) == ("budget", 1)


def test_a_contract_of_ones_own_and_what_a_step_requires(shop):
    crew(shop, require={"confidence": 0.7, "sources": 2})
    schema = {
        "properties": {"score": {"type": "integer"}},
        "required": ["score"],
        "additionalProperties": False,
    }
    shop.write(
        {
            ".ai/contracts/grade.json": json.dumps(schema),
            ".ai/agents/writer.md": "---\ncontract: grade\n---\nGo",
        }
    )
    sure = {"score": 5, "confidence": 0.9, "sources": ["a", "b"]}
    results = [sure | {"score": "five"}, sure | {"sources": ["a", "a"]}, sure]
    shop.script("writer", {"": [{"result": each} for each in results]})
    stuck = shop.run("w")
    assert "$.score" in shop.calls()[1]["prompt"] and "2 different `sources`" in stuck.item["text"]
    shop.says("answer", stuck.run, "Again")
    assert "'score': 5" in shop.resume().item["text"]
    shop.write({".ai/contracts/grade.json": '{\n"type": object}'})
    assert "grade.json:2" in shop.says("run", "w", code=2)
