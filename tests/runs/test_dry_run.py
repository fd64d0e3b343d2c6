"""`run --dry-run`."""

import json
from collections import Counter

import pytest
from moves import counts, feature_crew

pytestmark = pytest.mark.scripted


def dry(shop, *args):
    return json.loads(shop.crewline("run", *args, "--dry-run", "--json").stdout)


def test_it_shows_the_tasks_gates_and_agents_and_starts_nothing(shop):
    shop.settings(review="auto", tiers={"junior": {"model": "small", "effort": "low"}})
    shop.tasks(a={"tier": "junior"}, b={"tier": "senior", "tdd": True}, c={"status": "done"})
    said = shop.says("run", "tasks", "tasks", "--dry-run")
    assert "Build b" in said and "test ! -e broken" in said and "scripted small (low)" in said
    assert "At least 6 agent calls." in said
    assert shop.calls() == [] and "crewline" not in shop.git("for-each-ref")
    assert "no run" in shop.says("status", code=2)


@pytest.mark.parametrize("review", ["auto", ["code-reviewer", "spec-reviewer"]])
@pytest.mark.parametrize("args", [("fix", "Greet"), ("tasks", "tasks", "--only", "b"), ("feature", "A shop")])
def test_a_run_that_goes_well_makes_just_those_calls(shop, review, args):
    feature_crew(shop)
    shop.script("planner", {"": [{"result": {"tasks": [{"id": "a", "title": "A", "covers": [1, 2]}]}}]})
    shop.settings(review=review)
    shop.tasks(a=[], b={"depends_on": ["a"], "tier": "senior"}, c=[])
    forecast, foreseen = dry(shop, *args), Counter()
    for agent in forecast["agents"]:
        foreseen[agent["role"]] += agent["calls"]
    assert shop.run(*args, "--yes").code == 0
    assert (foreseen, forecast["least_calls"]) == (counts(shop), len(shop.calls()))


def test_routine_steps_take_the_junior_tier_only_with_auto_review(shop):
    for review, model in (("auto", "small"), ([], None)):
        shop.settings(review=review, tiers={"junior": {"model": "small"}})
        models = {each["role"]: each["model"] for each in dry(shop, "feature", "A shop")["agents"]}
        assert (models["documenter"], models["developer"]) == (model, None)


def test_bad_input_is_refused_as_in_a_real_run(shop):
    assert "nowhere" in shop.says("run", "tasks", "nowhere", "--dry-run", code=2)
