"""Runs that earlier releases stored still open and resume."""

import contextlib
import sqlite3
from pathlib import Path

import pytest
from stored import fixture

STORED = Path(__file__).parents[1] / "stored"
# Their own release ends these wrongly, so they have tests of their own.
UNREVIEWED, UNBUILT = (
    STORED / "14b3cb8" / name for name in ("mend-left-unreviewed", "rejection-left-unbuilt")
)
RUNS = sorted({file.parent for file in STORED.glob("*/*/run.json")} - {UNREVIEWED, UNBUILT})


@pytest.mark.slow
def test_a_waiting_run_of_the_first_format_resumes(shop):
    fixture.enter(shop)
    fixture.import_history(shop, shop.root, STORED / "format-1" / "repository.txt")
    shop.git("reset", "-q", "--hard")
    (shop.root / ".git" / "crewline").mkdir()
    with contextlib.closing(sqlite3.connect(shop.root / ".git" / "crewline" / "journal.sqlite")) as journal:
        journal.executescript((STORED / "format-1" / "journal.sql").read_text())

    waiting = shop.status()
    assert waiting.states == {"a": "done", "b": "waiting", "c": "pending", "d": "waiting"}
    shop.says("answer", waiting.run, "b", "Blue")
    shop.says("approve", waiting.run, "d")
    assert shop.resume().item["task"] == "d"
    shop.says("approve", waiting.run)
    done = shop.resume()
    assert (done.state, done.cost_usd, done.task("a")) == ("done", 1.0, waiting.task("a"))
    # Each file contains the number of the call that wrote it, so none was made twice.
    assert [shop.read(done.branch, f"{name}.txt") for name in ("a", "half", "b", "c")] == [
        "1",
        "half",
        "2",
        "1",
    ]


def has_all_of(now, stored):
    """Whether today's JSON has every field and value of the stored JSON. It may have gained fields."""
    if isinstance(stored, dict):
        return all(key in now and has_all_of(now[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(now) == len(stored) and all(map(has_all_of, now, stored))
    return now == stored


@pytest.mark.scripted
@pytest.mark.parametrize("folder", RUNS, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_a_stored_run_opens_and_ends_as_it_would_have_in_its_own_release(shop, folder):
    with fixture.restored(shop, folder) as (about, hub):
        status, stored = shop.status(), about["status"]
        assert status.state == ("interrupted" if "killed" in folder.name else "waiting")
        assert has_all_of(status.document, stored), (status.document, stored)
        text, log, report = (shop.says(command) for command in ("status", "log", "report"))
        assert status.run in report and all(task["title"] in report for task in stored["tasks"])
        assert all(job["label"] in log for job in fixture.events(shop, "job_started") if job["prompt"])
        assert all(item["text"].split()[0].lstrip("#") in text for item in stored["waiting"])
        finished = {event["key"] for event in fixture.events(shop, "step_finished")}
        earlier_jobs = len(fixture.events(shop, "job_started"))

        ending = fixture.finish(shop, hub)

        assert not finished & {job["key"] for job in fixture.events(shop, "job_started")[earlier_jobs:]}
        assert ending == about["ending"]
        assert len(set(ending["effects"])) == len(ending["effects"])


@pytest.mark.scripted
def test_a_stored_merge_does_not_bring_back_work_that_a_reviewer_has_since_blocked(shop):
    with fixture.restored(shop, UNREVIEWED) as (_, hub):
        ending = fixture.finish(shop, hub)
        assert shop.read(ending["tree"], "a.txt") == "mended"
        assert ending["calls"] == [*(f"code-reviewer #{n} for a" for n in (2, 3)), "developer #3 for a"]


@pytest.mark.scripted
def test_a_stored_approval_does_not_cover_work_that_is_built_after_it(shop):
    with fixture.restored(shop, UNBUILT):
        before = shop.status()
        run = fixture.settle(shop, before)
        assert (run.states, run.item["text"]) == ({"a": "done", "build-rework": "done"}, "Good?")
        assert run.item["id"] != before.item["id"]
