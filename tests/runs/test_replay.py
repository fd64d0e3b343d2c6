import json

import pytest
from harness import Outcome

pytestmark = pytest.mark.scripted


def workflow(shop, first="Do one", second="Do two"):
    steps = [
        {"id": "one", "agent": "developer", "prompt": first},
        {"id": "tell", "effect": ["sh", "-c", f"echo told >> {shop.stage}/told"]},
        {"id": "two", "agent": "developer", "prompt": second},
        {"id": "both", "parallel": [{"id": "left", "run": "true"}, {"id": "right", "run": "true"}]},
    ]
    shop.commit({".ai/workflows/pair.yaml": json.dumps({"steps": steps})})


def test_a_fork_keeps_what_came_before_and_runs_the_rest_with_a_changed_crew(shop):
    shop.script("developer", {"*": [{"sh": "echo $CREWLINE_RUN >> runs.txt"}]})
    workflow(shop)
    old = shop.run("pair")
    shop.crewline("approve", old.branch)
    old = shop.resume()
    assert old.state == "done", old
    old_id = old.branch.removeprefix("crewline/")
    workflow(shop, second="Do it better")

    new = Outcome(shop.crewline("replay", old_id, "--from", "two", "--current-crew", "--json"))

    assert new.state == "done", new
    new_id = new.branch.removeprefix("crewline/")
    assert shop.read(new.branch, "runs.txt").split() == [old_id, new_id]
    assert shop.read(old.branch, "runs.txt").split() == [old_id, old_id]
    assert len(shop.calls()) == 3
    assert (shop.stage / "told").read_text() == "told\n"
    job = json.loads(shop.says("show", new_id, "two", "--json"))["jobs"][0]
    assert job["prompt"] == shop.calls()[-1]["prompt"] and "Do it better" in job["prompt"]
    assert job["versions"]["commit"] == shop.git("rev-parse", f"{old.branch}~")
    assert job["versions"]["backend"] == "scripted"
    assert f"of run {old_id}: versions" in shop.says("show", new_id, "one")
    assert json.loads(shop.says("stats", "--json"))["roles"][0]["count"] == 3

    assert "Use --from both" in shop.says("replay", old_id, "--from", "left", code=2)
    workflow(shop, first="Something else")
    assert "Use --from one" in shop.says("replay", old_id, "--from", "two", "--crew", ".", code=2)
    assert len(shop.git("branch", "--list", "crewline/*").splitlines()) == 2
