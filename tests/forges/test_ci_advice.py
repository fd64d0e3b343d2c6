"""What a person is offered for a task that is stuck on red CI."""

import json

import fake_github
import pytest
from fake_github import check_run

pytestmark = pytest.mark.scripted


def test_a_task_stuck_on_red_ci_is_offered_a_stronger_agent(shop):
    step = {"id": "b", "tasks": [{"id": "a", "title": "a"}], "land": "pull_request"}
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)
        hub.ci = lambda _: [check_run("test", "failure")]
        shop.write({".ai/workflows/w.yaml": json.dumps({"steps": [step]})})
        waiting = shop.run("w", "It")
        assert "CI is red" in waiting.item["text"] and "--current-crew" in waiting.item["text"], waiting
        assert f"crewline retry {waiting.run} a --tier senior" in shop.says("status")
