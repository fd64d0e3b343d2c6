"""Runs that the first release stored can be steered too."""

from pathlib import Path

import pytest
from stored import fixture

pytestmark = pytest.mark.scripted
STORED = Path(__file__).parents[1] / "stored" / "14b3cb8"


def to_the_end(shop):
    run = shop.resume()
    for _ in range(20):
        run = fixture.settle(shop, run) if run.state == "waiting" else run
    assert run.state == "done", run
    return run


@pytest.mark.parametrize(
    "name",
    [
        "tasks-waiting-with-a-question-and-stuck-work",
        "tasks-killed-in-a-review",
        "tasks-killed-with-a-full-merge-queue",
        "staged-killed-in-the-second-task",
        "prd-killed-in-the-wait-for-ci",
    ],
)
def test_each_command_works_on_a_stored_run_and_no_finished_call_is_repeated(shop, name):
    with fixture.restored(shop, STORED / name):
        run = shop.status()
        finished = {event["key"] for event in fixture.events(shop, "step_finished")}
        earlier_jobs = len(fixture.events(shop, "job_started"))
        first = next(task["id"] for task in run.tasks if task["state"] != "done")

        shop.says("tell", run.run, first, "Mind the gap")
        shop.says("skip", run.run, first)
        assert to_the_end(shop).states[first] == "skipped"
        shop.says("retry", run.run)
        assert set(to_the_end(shop).states.values()) == {"done"}
        assert any("Mind the gap" in call["prompt"] for call in shop.calls("developer", first))
        if not name.startswith("staged"):  # its script has documents for its own tasks only
            shop.says("add", run.run, "One more", "--id", "more")
            (Path(shop.crewline("take", run.run, "more").stdout.strip()) / "mine.txt").write_text("Mine")
            shop.says("give", run.run, "more")
            assert (shop.read(to_the_end(shop).branch, "mine.txt"), shop.calls("developer", "more")) == (
                "Mine",
                [],
            )
        assert not finished & {job["key"] for job in fixture.events(shop, "job_started")[earlier_jobs:]}
