"""An error inside one task fails that task alone."""

import json

import pytest

FIRST = "{{ task.criteria[0] }}"
CODE = {"id": "code", "agent": "developer"}
# Each is fine for a task whose first criterion is a number.
STEPS = {
    "prompt": [CODE | {"prompt": FIRST}],
    "condition": [CODE | {"if": "task.criteria[0].strip()"}],
    "check": [CODE | {"until": [{"run": ["echo", FIRST]}]}],
    "command": [CODE, {"id": "look", "run": ["echo", FIRST]}],
    "arm": [CODE, {"id": "both", "parallel": [{"id": "look", "run": ["echo", FIRST]}]}],
    "subworkflow's input": [
        CODE,
        {"id": "count", "workflow": "count", "with": {"times": "{{ task.criteria | join or 'many' }}"}},
    ],
}


@pytest.mark.parametrize("place", STEPS)
def test_an_error_in_one_task_skips_its_dependents_and_the_others_continue(shop, place):
    tasks = [
        {"id": "bad"},
        {"id": "beside", "criteria": ["1"]},
        {"id": "dependent", "criteria": ["1"], "depends_on": ["bad"]},
        {"id": "later", "criteria": ["1"], "depends_on": ["beside"]},
    ]
    count = {"inputs": {"times": {"type": "integer"}}, "steps": [{"id": "look", "run": "true"}]}
    build = {"id": "build", "tasks": tasks, "each": STEPS[place]}
    shop.write(
        {
            ".ai/workflows/w.yaml": json.dumps({"steps": [build]}),
            ".ai/workflows/count.yaml": json.dumps(count),
        }
    )
    run = shop.run("w")
    assert run.states == {"bad": "failed", "beside": "done", "dependent": "skipped", "later": "done"}
    assert (run.code, shop.landed(run)) == (1, ["beside", "later"])
    assert ("times" if place == "subworkflow's input" else "element 0") in run.task("bad")["reason"]
    assert len(shop.calls(task="beside")) == len(shop.calls(task="beside", log="finished")) == 1
