import json

import pytest

from crewline.journal.journal import Journal
from crewline.model import events
from crewline.model.calls import Usage
from crewline.model.jobs import AgentOutcome
from crewline.reports.stats import stats_document


@pytest.mark.slow
@pytest.mark.scripted
def test_rework_and_a_persons_rejection_are_counted(shop):
    shop.settings(review=["code-reviewer"])
    finding = {"severity": "blocker", "message": "It is wrong", "path": "a.txt"}
    shop.script(
        "code-reviewer",
        a=[{"result": {"verdict": "revise", "findings": [finding]}}, {"result": {"verdict": "approve"}}],
    )
    shop.script("developer", a=[{"sh": "echo more >> a.txt"}])
    steps = [
        {
            "id": "build",
            "tasks": "tasks",
            "each": [{"id": "code", "agent": "developer", "until": ["reviews"]}],
        },
        {"id": "ok", "approve": "Good?"},
    ]
    shop.write({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    shop.tasks(a=[])
    run = shop.run("w")
    assert run.item["kind"] == "approval", run
    shop.says("reject", run.run, "--reason", "Not like this")

    stats = json.loads(shop.says("stats", "--json"))

    (workflow,), roles = stats["workflows"], {row["name"]: row for row in stats["roles"]}
    assert (workflow["count"], workflow["rewritten_share"]) == (1, 1)
    assert workflow["waiting_seconds"] > 0
    assert roles["developer"]["count"] == len(shop.calls("developer"))
    assert roles["developer"]["retries"] == roles["code-reviewer"]["changed_outcome"] == 1
    assert "100%" in shop.says("stats")


def test_a_role_that_costs_and_changes_nothing_is_named(tmp_path):
    journal = Journal(tmp_path)
    past = [events.RunStarted(workflow="w", input="", base="a", branch="b", frozen=""), events.DriveStarted()]
    calls = [
        ("author", "work", "b"),
        ("idler", "work", "a"),
        ("strict", "review", "a"),
        ("lax", "review", "a"),
    ]
    for role, contract, commit in calls:
        job = journal.put(json.dumps({"contract": contract}))
        value = AgentOutcome(role=role, read="a", commit=commit).model_dump(mode="json")
        past.append(events.JobStarted(key=f"s/{role}#1", task="t", label=role, prompt="p", job=job))
        past.append(events.StepFinished(key=f"s/{role}#1", task="t", value=value, usage=Usage(cost_usd=0.5)))
    journal.create("r", None, *past, events.SentBack(key="s/back#1", task="t", source="strict", text="No"))

    stats = stats_document(journal, ["r"])
    journal.close()

    assert stats["idle_roles"] == ["idler", "lax"]
    assert stats["workflows"][0]["cost_usd"] == 2
