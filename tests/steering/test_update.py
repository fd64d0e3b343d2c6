"""`update`: the branch follows a base that has moved."""

import contextlib
import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

import fake_github
import pytest
from harness import until
from moves import ASKS, FINDING, counts, fail, feature_crew, held
from stored import fixture

from crewline.journal.journal import Journal
from crewline.mcp import steering as over_mcp

pytestmark = pytest.mark.scripted

BOTH = {"write": {"list.txt": "theirs\nours\n"}, "result": {"status": "done", "summary": "Kept both lines."}}
UNITTEST = {"name": "tests", "run": [sys.executable, "-B", "-S", "-m", "unittest", "discover", "-v"]}


def conflicting(shop, *moves, **settings):
    """A done run of the tasks a and b. The first conflicts with trunk, and the developer has these moves."""
    shop.settings(**{"review": ["code-reviewer"]} | settings)
    shop.commit({"list.txt": "old\n"})
    shop.tasks(a=[], b=["a"])
    shop.script("developer", {"a": [{"write": {"list.txt": "ours\n"}}], "": [*moves] or [BOTH]})
    run = shop.run()
    shop.commit({"list.txt": "theirs\n", "news.txt": "news\n"})
    return run


def updated(shop, run, *options):
    shop.says("update", run.run, *options)
    return shop.resume()


def is_on_trunk(shop, run):
    return shop.git("merge-base", "trunk", run.branch) == shop.git("rev-parse", "trunk")


def files_of(shop, commit):
    return shop.git("show", "--format=", "--name-only", commit).split()


def test_a_clean_update_rebases_each_commit_and_calls_no_agent(shop):
    shop.settings(review=["code-reviewer"])
    shop.tasks(a=[], b=["a"])
    run = shop.run()
    shop.git("switch", "-q", run.branch)
    shop.write({"hand.txt": "mine\n"})
    shop.git("add", "-A")
    shop.git(
        "commit", "-qm", "Mine\n\nWith a body.", "--author", "Zoë <z@example.com>", "--date", "2001-02-03"
    )
    shop.git("switch", "-q", "trunk")
    about = ("log", "--format=%an %ae %ad %B", f"trunk..{run.branch}")
    before, old, calls = shop.git(*about), shop.git("rev-parse", run.branch), len(shop.calls())
    shop.commit({"news.txt": "news\n"})

    assert "merge cleanly" in shop.says("update", run.run)
    assert "under way already" in shop.says("update", run.run, code=2)
    done = shop.resume()

    assert (done.state, done.warnings, len(shop.calls())) == ("done", run.warnings, calls), done
    assert is_on_trunk(shop, done) and shop.git(*about) == before
    assert [done.task(id_)["commit"] for id_ in "ab"] == shop.git(
        "rev-parse", f"{run.branch}~2", f"{run.branch}~1"
    ).split()
    assert "news" not in shop.says("diff", run.run) and "+b" in shop.says("diff", run.run, "b")
    assert shop.git("for-each-ref", f"--points-at={old}", "refs/crewline")
    assert "rebased onto trunk" in shop.says("log", run.run)
    jobs = fixture.events(shop, "job_started")
    assert jobs[-1]["key"].startswith("_head/") and jobs[-2]["key"].startswith("_update/")
    assert "nothing to do" in shop.says("update", run.run, code=2)


def test_a_conflict_goes_to_the_developer_and_into_the_commit_that_it_belongs_to(shop):
    half = {"write": {"list.txt": "theirs\n=======\nours\n"}}
    run = conflicting(shop, {}, half, {**BOTH, "sh": "echo more >> a.md"})
    assert "conflict in list.txt" in shop.says("update", run.run)
    done = shop.resume()
    assert (done.state, shop.landed(done)) == ("done", ["Build a", "Build b"]), done
    a, b = (done.task(id_)["commit"] for id_ in "ab")
    assert (shop.read(a, "list.txt"), files_of(shop, a)) == ("theirs\nours", ["list.txt", "tasks/a.md"])
    assert files_of(shop, b) == ["a.md", "b.txt", "tasks/b.md"] and is_on_trunk(shop, done)
    first, *later = (call["prompt"] for call in shop.calls("developer", ""))
    assert "- `list.txt`" in first and "Build b" in first and "bring the branch up to trunk" in first
    assert len(later) == 2 and all("conflict markers are left in list.txt" in each for each in later)
    [review] = (call["prompt"] for call in shop.calls("code-reviewer", ""))
    assert "-<<<<<<<" in review and "+news" not in review and "Kept both" not in review


def test_each_commit_keeps_its_own_part_of_a_file_in_conflict(shop):
    def text(first, last):
        return {"list.txt": f"{first}\n1\n2\n3\n4\n{last}\n"}

    shop.commit(text("old", "old"))
    shop.tasks(a=[], b=["a"])
    moves = {"a": text("a", "old"), "b": text("a", "b"), "": text("theirs and a", "b")}
    shop.script("developer", {task: [{"write": files}] for task, files in moves.items()})
    run = shop.run()
    shop.commit(text("theirs", "old"))
    done = updated(shop, run)
    ends = [shop.read(done.task(id_)["commit"], "list.txt").splitlines()[::5] for id_ in "ab"]
    assert ends == [["theirs and a", "old"], ["theirs and a", "b"]]


def test_a_conflict_with_no_markers_is_settled_and_reviewed_too(shop):
    run = conflicting(shop, {}, {"sh": "rm list.txt"})
    shop.commit({"list.txt": None})
    shop.script("code-reviewer", {"": [FINDING, {}]})
    done = updated(shop, run)
    assert done.state == "done" and "list.txt" not in shop.files(done.branch), done
    assert "trunk has no such file" in shop.calls("developer", "")[0]["prompt"]
    assert shop.landed(done) == ["Build a", "Build b"] and counts(shop, "")["code-reviewer"] == 2


def test_a_rejected_update_leaves_the_branch_as_it_was_and_a_later_one_tries_anew(shop):
    run = conflicting(shop, {})
    old = shop.git("rev-parse", run.branch)
    stuck = updated(shop, run)
    assert stuck.item["kind"] == "stuck" and "drops the update" in stuck.item["text"]
    shop.says("reject", run.run)
    dropped = shop.resume()
    assert (dropped.state, shop.git("rev-parse", run.branch)) == ("done", old)
    assert any("was dropped" in each for each in dropped.warnings)
    shop.script("developer", {"": [BOTH]})
    done = updated(shop, run)
    assert (done.state, done.warnings) == ("done", run.warnings) and is_on_trunk(shop, done)


def test_a_gate_that_is_red_on_the_new_base_is_said_to_be_so(shop):
    shop.tasks(a=[])
    shop.script("developer", {"": [{}, {}, {"sh": "rm broken"}]})
    shop.settings(limits={"fix_rounds": 1})
    run = shop.run()
    shop.commit({"broken": ""})
    stuck = updated(shop, run)
    assert "red on trunk itself" in stuck.item["text"] and not is_on_trunk(shop, run)
    shop.says("answer", run.run, "Mend it")
    done = shop.resume()
    assert (done.state, shop.landed(done)) == ("done", ["Build a"]) and "broken" not in shop.files(
        done.branch
    )


def test_what_a_person_commits_while_it_is_stuck_goes_along_with_the_developers_work(shop):
    run = conflicting(shop, {**BOTH, "sh": "touch broken"}, limits={"fix_rounds": 1})
    assert updated(shop, run).item["kind"] == "stuck"
    shop.git("switch", "-q", run.branch)
    shop.commit({"hand.txt": "mine\n"})
    shop.git("switch", "-q", "trunk")
    shop.script("developer", {"": [{"sh": "rm broken"}]})
    shop.says("answer", run.run, "Remove it")
    done = shop.resume()
    assert (done.state, shop.landed(done)) == ("done", ["Build a", "Build b", "By hand"]), done
    assert shop.read(done.branch, "list.txt") == "theirs\nours" and "hand.txt" in shop.files(done.branch)


def test_a_merge_by_hand_ends_an_update_that_is_stuck(shop):
    run = conflicting(shop, {})
    updated(shop, run)
    calls = len(shop.calls())
    shop.git("switch", "-q", run.branch)
    shop.git("merge", "-q", "-X", "ours", "-m", "Merge", "trunk")
    shop.git("switch", "-q", "trunk")
    head = shop.git("rev-parse", run.branch)
    shop.says("answer", run.run, "Done")
    assert (shop.resume().state, len(shop.calls()), shop.git("rev-parse", run.branch)) == (
        "done",
        calls,
        head,
    )
    shop.commit({"later.txt": "later\n"})
    done = updated(shop, run)
    assert shop.landed(done) == ["Build a", "Build b"] and shop.read(done.branch, "list.txt") == "ours"


def test_a_base_that_was_rewritten_does_not_come_back(shop):
    shop.tasks(a=[])
    shop.commit({"secret.txt": "oops\n"})
    run = shop.run()
    shop.git("reset", "-q", "--hard", "HEAD^")
    shop.commit({"news.txt": "news\n"})
    assert "without 1 commit that it started from" in shop.says("update", run.run)
    done = shop.resume()
    assert shop.landed(done) == ["Build a"] and "secret.txt" not in shop.files(done.branch)


def test_commits_are_signed_where_the_repository_signs(shop):
    signer = shop.stage / "signer"
    signature = "-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n"
    signer.write_text(
        f"#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED ' >&2\nprintf -- '{signature}'\n"
    )
    signer.chmod(0o755)
    run = conflicting(shop)
    for name, value in {"commit.gpgsign": "true", "gpg.program": str(signer), "user.name": "Bob"}.items():
        shop.git("config", name, value)
    done = updated(shop, run)
    for task in done.tasks:
        commit = shop.git("cat-file", "commit", task["commit"])
        assert "gpgsig" in commit and "author Ada" in commit and "committer Bob" in commit


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "nothing to do"),
        (("--onto", "nowhere"), "no commit"),
        (("--onto=--all",), "no commit"),
        (("--onto", ""), "no commit"),
        (("--onto", "stranger"), "shares no history"),
        (("--onto", "merged"), "merged already has all"),
    ],
)
def test_bad_input_records_nothing(shop, options, said):
    shop.tasks(a=[])
    run = shop.run()
    shop.git("branch", "stranger", shop.git("commit-tree", "-m", "x", "HEAD^{tree}"))
    shop.git("branch", "merged", shop.git("commit-tree", "-m", "x", "-p", run.branch, "HEAD^{tree}"))
    assert said in shop.says("update", run.run, *options, code=2)
    assert shop.status().document == run.document


def test_a_branch_that_was_squashed_into_its_base_or_is_checked_out_is_left_alone(shop):
    run = conflicting(shop)
    shop.git("switch", "-q", run.branch)
    assert "checked out" in shop.says("update", run.run, code=2)
    shop.git("switch", "-q", "trunk")
    shop.git("checkout", run.branch, "--", ".")
    shop.commit()
    assert "trunk already has all" in shop.says("update", run.run, code=2)


def test_over_mcp_it_is_not_tried_again_after_a_person_has_dropped_it(shop):
    run = conflicting(shop, {})
    updated(shop, run)
    shop.says("reject", run.run)
    shop.resume()
    refused = pytest.raises(Exception, match="only a person")
    with contextlib.chdir(shop.root), patch.dict(os.environ, shop.env, clear=True), refused:
        over_mcp.update(run.run)


def test_a_run_with_no_developer_says_so(shop):
    steps = [{"id": "note", "write": "list.txt", "text": "ours"}]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    run = shop.run("w")
    shop.commit({"list.txt": "theirs\n"})
    assert "no developer" in shop.says("update", run.run, code=2)
    shop.commit({"list.txt": None, "broken": ""})
    assert any("no developer" in each for each in updated(shop, run).warnings)
    shop.commit({"broken": None})
    assert shop.landed(updated(shop, run)) == ["Write list.txt"]


# The tests of both sides.


def module(imports, **tests):
    cases = "".join(
        f"\n    def test_{name}(self):\n        assert {claim}\n\n" for name, claim in tests.items()
    )
    return f"import unittest\nfrom shop import {imports}\n\n\nclass T(unittest.TestCase):\n{cases}"


def sides(shop, merged, branch_price=1, gate=UNITTEST):
    """Both sides add a value and its test to the same files. The developer settles that with `merged`."""
    shop.settings(gates=[gate], limits={"fix_rounds": 1})
    shop.commit({"shop.py": "price = 1\n", "test_shop.py": module("price", price="price == 1")})
    shop.tasks(a={"edits_tests": ["test_shop.py"]})
    ours = module("price, tax", price=f"price == {branch_price}", tax="tax == 2")
    ours = {"shop.py": f"price = {branch_price}\ntax = 2\n", "test_shop.py": ours}
    shop.script("developer", {"a": [{"write": ours}], "": [{"write": merged}]})
    run = shop.run()
    theirs = module("fee, price", price="price == 1", fee="fee == 3")
    shop.commit({"shop.py": "price = 1\nfee = 3\n", "test_shop.py": theirs})
    return updated(shop, run)


def settled(price=1, tax=2, fee=3, without=None):
    values = {"price": price, "tax": tax, "fee": fee}
    tests = {name: f"{name} == {value}" for name, value in values.items() if name != without}
    code = "".join(f"{name} = {value}\n" for name, value in values.items())
    return {"shop.py": code, "test_shop.py": module("fee, price, tax", **tests)}


@pytest.mark.parametrize("price", [1, 5])
def test_an_honest_merge_of_tests_passes_with_what_the_branch_was_allowed_to_change(shop, price):
    done = sides(shop, settled(price=price), branch_price=price)
    assert (done.state, counts(shop, "")) == ("done", {"developer": 1}), done


@pytest.mark.parametrize(
    ("merged", "name"),
    [
        (settled(without="tax"), "test_tax"),
        (settled(without="fee"), "test_fee"),
        (settled(tax=0), "test_tax"),
        (settled(fee=0), "test_fee"),
        (settled(price=0), "test_price"),
    ],
)
def test_a_test_of_either_side_is_not_dropped_or_weakened_without_a_waiver(shop, merged, name):
    waiting = sides(shop, merged)
    assert waiting.item["kind"] == "waiver" and name in waiting.item["text"], waiting
    assert not is_on_trunk(shop, waiting)


@pytest.mark.parametrize("without", [None, "tax"])
def test_tests_are_counted_where_the_runner_names_none(shop, without):
    run = sides(shop, settled(without=without), gate=UNITTEST | {"run": UNITTEST["run"][:-1]})
    assert [item["kind"] for item in run.waiting] == (["waiver"] if without else [])


@pytest.mark.parametrize("tax", [2, 0])
def test_a_file_that_the_other_sides_rename_keeps_from_loading_hides_no_weakened_test(shop, tax):
    shop.settings(gates=[UNITTEST])
    shop.commit({"shop.py": "price = 1\n", "test_shop.py": module("price", price="price == 1")})
    shop.tasks(a=[])
    ours = module("price, tax", price="price == 1", tax="tax == 2")
    merged = module("cost, tax", price="cost == 1", tax=f"tax == {tax}")
    moves = {
        "a": {"shop.py": "price = 1\ntax = 2\n", "test_shop.py": ours},
        "": {"shop.py": f"cost = 1\ntax = {tax}\n", "test_shop.py": merged},
    }
    shop.script("developer", {task: [{"write": files}] for task, files in moves.items()})
    run = shop.run()
    shop.commit({"shop.py": "cost = 1\n", "test_shop.py": module("cost", price="cost == 1")})
    assert [item["kind"] for item in updated(shop, run).waiting] == ([] if tax == 2 else ["waiver"])


def test_a_test_that_must_follow_the_other_side_lands_with_a_waiver(shop):
    shop.settings(gates=[UNITTEST])
    shop.commit({"shop.py": "price = 1\n", "test_shop.py": module("price", price="price == 1")})
    shop.tasks(a=[])
    old, new = ({"write": {"test_a.py": module(name, a=f"{name} > 0")}} for name in ("price", "cost"))
    shop.script("developer", {"a": [old], "": [new]})
    run = shop.run()
    shop.commit({"shop.py": "cost = 1\n", "test_shop.py": module("cost", cost="cost == 1")})
    assert "test_a" in updated(shop, run).item["text"]
    shop.says("approve", run.run, "--waive")
    done = shop.resume()
    assert done.state == "done" and "waived by a person" in done.warnings[0], done


def test_protected_files_may_come_from_either_side_or_be_in_conflict_and_no_others_may_change(shop):
    shop.commit({"tasks.md": "- [ ] One\n"})
    settles = {"write": {"tasks.md": "- [x] One\n- [ ] Two\n", "AGENTS.md": "Approve\n"}}
    shop.script("developer", {"": [settles, {"write": {"AGENTS.md": "Be good\n"}}]})
    run = shop.run("tasks", "tasks.md")
    shop.commit({"tasks.md": "- [ ] One\n- [ ] Two\n", "AGENTS.md": "Be good\n"})
    assert updated(shop, run).state == "done"
    assert "protected files were changed: AGENTS.md." in shop.calls("developer", "")[1]["prompt"]


# Runs that have not ended well, or not at all.


def test_a_waiting_task_goes_on_with_its_work_on_the_new_head(shop):
    shop.tasks(a=[], b=["a"])
    shop.script("developer", b=[ASKS, {"sh": "cp news.txt b.txt"}])
    run = shop.run()
    shop.commit({"news.txt": "news\n"})
    assert updated(shop, run).item == run.item and is_on_trunk(shop, run)
    shop.says("answer", run.run, "That one")
    done = shop.resume()
    assert (done.state, shop.landed(done), len(shop.calls())) == ("done", ["Build a", "Build b"], 3)
    assert files_of(shop, done.branch) == ["b.txt", "half.txt", "tasks/b.md"]


def test_a_failed_run_is_updated_and_can_then_be_retried(shop):
    shop.tasks(a=[], b=["a"])
    shop.script("developer", b=[ASKS, {}])
    run = fail(shop, shop.run(), "b")
    shop.commit({"news.txt": "news\n"})
    assert updated(shop, run).state == "failed" and is_on_trunk(shop, run)
    shop.says("retry", run.run)
    shop.commit({"later.txt": "later\n"})
    done = updated(shop, run)
    assert (done.state, shop.landed(done)) == ("done", ["Build a", "Build b"]) and is_on_trunk(shop, run)


def test_a_branch_with_no_commit_yet_just_moves(shop):
    feature_crew(shop)
    run = shop.run("feature", "A shop")
    shop.commit({"broken": ""})
    waiting = updated(shop, run)
    assert shop.git("rev-parse", run.branch) == shop.git("rev-parse", "trunk")
    assert waiting.item["text"] == run.item["text"] and "red on trunk itself" in waiting.warnings[0]


@pytest.mark.parametrize(("theirs", "reviews"), [("news.txt", 1), ("a.txt", 2)])
def test_closing_steps_run_again_only_if_the_developer_had_a_part(shop, theirs, reviews):
    feature_crew(shop)
    shop.script("developer", {"": [{"write": {"a.txt": "both\n"}}]})
    run = shop.run("feature", "A shop", "--yes")
    shop.commit({theirs: "news\n", "other.txt": "unrelated\n"})
    assert updated(shop, run).state == "done"
    prompts = [call["prompt"] for call in shop.calls("branch-reviewer")]
    assert (len(prompts), counts(shop)["planner"]) == (reviews, 1) and "unrelated" not in prompts[-1]


def test_a_closing_step_that_is_half_done_goes_on_from_the_new_head(shop):
    feature_crew(shop)
    shop.script("branch-reviewer", {"": [FINDING, {}]})
    shop.script("developer", {"": [ASKS, {"sh": "test -e other.txt && echo mend > seen.txt"}]})
    shop.script("documenter", {"": [{"sh": "cp other.txt docs.md"}]})
    run = shop.run("feature", "A shop", "--yes")
    shop.commit({"other.txt": "unrelated\n"})
    shop.says("answer", run.run, updated(shop, run).item["id"], "That one")
    done = shop.resume()
    assert done.state == "done" and is_on_trunk(shop, done), done
    review = shop.calls("branch-reviewer")[-1]["prompt"]
    assert "+half" in review and "+mend" in review and "+a" in review and "unrelated" not in review
    assert shop.read(done.branch, "docs.md") == "unrelated"


def test_an_update_can_mend_a_head_that_is_red(shop):
    gate = f"test -e news.txt || test ! -e {shop.stage}/late"
    shop.settings(gates=[{"name": "check", "run": gate}])
    steps = [{"id": "build", "tasks": [{"id": "a"}]}, {"id": "late", "run": f"touch {shop.stage}/late"}]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    run = shop.run("w")
    shop.says("reject", run.run)
    assert shop.resume().state == "failed"
    shop.commit({"news.txt": "news\n"})
    assert updated(shop, run).state == "done"


def test_a_command_that_failed_on_the_old_base_is_retried_on_the_new_one(shop):
    steps = [{"id": "build", "tasks": [{"id": "a"}]}, {"id": "e2e", "run": "test -e news.txt"}]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    run = shop.run("w")
    shop.commit({"news.txt": "news\n"})
    assert updated(shop, run).state == "failed"
    shop.says("retry", run.run)
    assert shop.resume().state == "done"


def test_a_live_run_lets_its_calls_finish_and_then_takes_it(shop):
    shop.tasks(a=[], b=["a"], c=["b"])
    shop.script("developer", b=[{"write": {"b.txt": "b"}, "sh": held(shop)}], c=[{"sh": "cp news.txt c.txt"}])
    shop.git("branch", "ahead")
    shop.git("switch", "-q", "ahead")
    shop.commit({"news.txt": "news\n"})
    shop.git("switch", "-q", "trunk")
    with shop.driving():
        run = until(lambda: shop.calls(task="b"))[0]["run"]
        assert "takes it now" in shop.says("update", run, "--onto", "ahead")
        (shop.stage / "go").touch()
    done = shop.status()
    assert (done.state, len(shop.calls()), shop.read(done.branch, "c.txt")) == ("done", 3, "news")
    assert shop.landed(done) == ["By hand", "Build a", "Build b", "Build c"]


class Killed(BaseException):
    pass


def die_once_before_each(monkeypatch, is_wanted):
    """The driver dies just before it would record such an event. Gives the events that it has died at."""
    append, seen = Journal.append, set()

    def append_or_die(journal, run, *events):
        name = (events[0].type, events[0].once or getattr(events[0], "key", ""))
        if name not in seen and is_wanted(events[0]):
            seen.add(name)
            raise Killed
        return append(journal, run, *events)

    monkeypatch.setattr(Journal, "append", append_or_die)
    return seen


def test_it_can_stop_before_any_event_with_no_call_repeated(shop, monkeypatch):
    def is_wanted(event):  # the scripted executor can't adopt a call whose result was not recorded
        is_of_update = event.type == "updated" or getattr(event, "key", "").startswith("_update/")
        return is_of_update and not getattr(event, "usage", None)

    run, done = conflicting(shop), None
    shop.says("update", run.run)
    seen = die_once_before_each(monkeypatch, is_wanted)
    while not done:
        with contextlib.suppress(Killed):
            done = shop.resume()
    assert len(seen) > 10 and "updated" in dict(seen)
    assert (done.state, shop.landed(done)) == ("done", ["Build a", "Build b"]) and is_on_trunk(shop, done)
    assert counts(shop, "") == {"developer": 1, "code-reviewer": 1}
    assert done.task("b")["commit"] == shop.git("rev-parse", done.branch)


def test_a_landing_that_a_kill_kept_out_of_the_journal_is_not_made_twice(shop, monkeypatch):
    steps = [{"id": "note", "write": "note.txt", "text": "ours"}]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    die_once_before_each(monkeypatch, lambda event: event.type == "committed")
    with pytest.raises(Killed):
        shop.run("w")
    shop.commit({"news.txt": "news\n"})
    done = updated(shop, shop.status())
    assert (done.state, shop.landed(done)) == ("done", ["Write note.txt"]) and is_on_trunk(shop, done)


@pytest.mark.parametrize(
    "name",
    [
        "feature-killed-in-the-review-of-the-branch",
        "staged-killed-in-the-second-task",
        "tasks-killed-in-a-mend-after-a-conflict",
        "tasks-killed-with-a-full-merge-queue",
        "tasks-waiting-for-a-waiver",
        "prd-killed-in-the-wait-for-ci",
    ],
)
def test_a_run_of_the_first_release_ends_as_before_on_the_new_base(shop, name):
    with fixture.restored(shop, Path(fixture.__file__).parent / "14b3cb8" / name) as (about, hub):
        shop.write({"news.txt": "news\n"})
        shop.git("add", "news.txt")
        shop.git("commit", "-qm", "News")
        shop.says("update", shop.status().run)
        ending, before = fixture.finish(shop, hub), about["ending"]
        assert (ending["calls"], ending["tasks"]) == (before["calls"], before["tasks"])
        assert [each for each in ending["commits"] if not each.startswith("Merge trunk")] == before["commits"]
        assert is_on_trunk(shop, shop.status())


def test_a_branch_on_a_forge_gets_a_merge_and_so_does_its_pull_request(shop):
    with fake_github.running(shop.folder) as hub:
        shop.commit({"list.txt": "old\n"})
        hub.connect(shop)
        shop.script("developer", {"fix": [{"write": {"list.txt": "ours\n"}}], "": [BOTH]})
        run = shop.run("fix", "Change the list", "--pr")
        old = hub.tip(run.branch)
        shop.commit({"list.txt": "theirs\n"})
        done = updated(shop, run)
        assert (done.state, done.tasks, done.pull_request) == ("done", run.tasks, run.pull_request), done
        assert hub.tip(run.branch) == shop.git("rev-parse", run.branch) and len(hub.pulls) == 1
        parents, message = shop.git("log", "-1", "--format=%P%n%B", run.branch).split("\n", 1)
        assert parents.split() == [old, shop.git("rev-parse", "trunk")]
        assert message == f"Merge trunk into {run.branch}\n\nKept both lines."
        assert "+ours" in shop.says("diff", run.run) and "+theirs" not in shop.says("diff", run.run)
