"""A run that is resumed, amended or replayed knows all that a live one does."""

import contextlib
import json
import sqlite3
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from board import serving
from harness import Outcome, need, until
from own_workflows import workflow

SPEC = "# Shop\n\n## Acceptance criteria\n1. It sells\n"
ASK = {"id": "ask", "approve": "Good?"}
BLOCKED = {"result": {"status": "blocked", "question": "Which currency?"}}


def announces_and_waits(shop):
    """A command that says that it has started, and ends when the test lets it."""
    return f"touch {shop.stage}/held; until [ -e {shop.stage}/go ]; do sleep 0.05; done"


def has_recorded(shop, type_):
    with contextlib.closing(sqlite3.connect(shop.root / ".git/crewline/journal.sqlite")) as journal:
        return journal.execute("SELECT 1 FROM events WHERE type = ?", [type_]).fetchone()


def noting_gate(shop, name, word=None):
    return {"name": name, "run": f"echo {word or name} >> {shop.stage}/gates"}


@pytest.mark.parametrize(
    "gates",
    [
        [("lint",), ("test",), ("types",)],
        [("test",)],
        [("lint", "stricter"), ("test",)],
        [("test",), ("types",)],
        [],
    ],
    ids=["added", "removed", "changed", "replaced", "none"],
)
def test_a_replay_takes_the_gates_of_the_current_crew(shop, gates):
    shop.settings(gates=[noting_gate(shop, "lint"), noting_gate(shop, "test")])
    shop.script("developer", {"": [{"sh": "echo $CREWLINE_RUN >> runs.txt"}]})
    workflow(shop, {"id": "one", "agent": "developer"}, {"id": "two", "agent": "developer"})
    old = shop.run("w")
    (shop.stage / "gates").write_text("")
    shop.settings(gates=[noting_gate(shop, *each) for each in gates])

    new = Outcome(shop.crewline("replay", old.run, "--from", "two", "--current-crew", "--json"))

    assert new.state == "done", new
    assert (shop.read(new.branch, "runs.txt").split(), len(shop.calls())) == ([old.run, new.run], 3)
    assert set((shop.stage / "gates").read_text().split()) == {each[-1] for each in gates}


def test_a_gate_that_a_replay_adds_sends_work_back(shop):
    shop.script("developer", {"": [{"write": {"untidy": ""}}, {"sh": "mv untidy tidy"}]})
    workflow(shop, {"id": "look", "run": "true"}, {"id": "code", "agent": "developer"})
    old = shop.run("w")
    shop.settings(gates=[{"name": "check", "run": "true"}, {"name": "lint", "run": "test ! -e untidy"}])
    new = Outcome(shop.crewline("replay", old.run, "--from", "code", "--current-crew", "--json"))
    assert new.state == "done", new
    assert {"tidy", "untidy"} & set(shop.files(new.branch)) == {"tidy"}


def test_a_budget_item_is_still_shown_after_an_amendment(shop):
    shop.settings(limits={"budget_usd": 1})
    shop.script("spec-writer", {"": [{"result": {"text": SPEC, "cost_usd": 1}}]})
    shop.script("developer", {"": [{"write": {"till.txt": ""}}]})
    spec = {"id": "spec", "agent": "spec-writer", "until": ["criteria"]}
    workflow(shop, spec, {"id": "code", "agent": "developer", "prompt": "{{ steps.spec.text }}"})
    spent = shop.run("w")
    assert spent.item["kind"] == "budget"
    (shop.stage / "spec.md").write_text(SPEC.replace("sells", "weighs"))
    shop.says("amend", spent.run, "--file", str(shop.stage / "spec.md"))

    resumed = shop.resume()

    assert (resumed.state, [item["kind"] for item in resumed.waiting]) == ("waiting", ["budget"])
    assert shop.status().item == resumed.item and not shop.calls("developer")
    assert shop.resume("--budget", "5").state == "done"
    assert "It weighs" in shop.calls("developer")[0]["prompt"]


@pytest.mark.slow
def test_a_dropped_gate_stays_dropped_when_a_decision_arrives_during_a_parallel_step(shop):
    need("make")
    # Gates are detected only in a project with no settings of its own.
    settings = json.loads((shop.root / ".ai/crewline.yaml").read_text())
    del settings["gates"]
    users = shop.home / ".config/crewline/crewline.yaml"
    users.parent.mkdir(parents=True)
    users.write_text(json.dumps(settings))
    makefile = f"lint:\n\techo lint >> {shop.stage}/gates; false\ntest:\n\ttrue\n"
    shop.commit({".ai/crewline.yaml": None, "Makefile": makefile})
    shop.script("developer", {"": [{"write": {"a.txt": ""}, "sh": announces_and_waits(shop)}]})
    workflow(shop, {"id": "both", "parallel": [ASK, {"id": "code", "agent": "developer"}]})
    with shop.driving("run", "w") as driver:
        until((shop.stage / "held").exists)
        until(lambda: shop.status().waiting)
        shop.says("approve", shop.status().run)
        (shop.stage / "go").touch()
    done = shop.status()
    assert (driver.returncode, done.state) == (0, "done"), (shop.folder / "driver-0.log").read_text()
    assert "a.txt" in shop.files(done.branch) and "goes without it" in done.warnings[0]
    assert (shop.stage / "gates").read_text() == "lint\n"


def wait_until_only_notify_is_left(shop):
    until((shop.stage / "held").exists)
    until(lambda: has_recorded(shop, "drive_stopped"))
    return shop.status()


@pytest.mark.slow
def test_an_answer_on_the_board_is_taken_while_a_detached_driver_still_notifies(shop):
    shop.settings(notify=announces_and_waits(shop))
    shop.script("developer", fix=[BLOCKED, {"write": {"a.txt": ""}}])
    with serving(shop) as address:
        shop.run("fix", "Build it", "--detach")
        waiting = wait_until_only_notify_is_left(shop)
        board = urlsplit(address)
        fields = {"run": waiting.run, "item": waiting.item["id"], "choice": "answer", "text": "Euros"}
        reply = httpx.post(
            board._replace(path="/decide").geturl(),
            data=fields | dict(parse_qsl(board.query)),
            trust_env=False,
            timeout=60,
        )
        (shop.stage / "go").touch()
        assert reply.is_redirect, reply.text
        until(lambda: shop.status().state == "done")
    assert "Euros" in shop.calls()[1]["prompt"]


@pytest.mark.slow
def test_a_driver_that_still_notifies_takes_a_decision_and_drives_on(shop):
    shop.settings(notify=announces_and_waits(shop))
    workflow(shop, ASK, {"id": "file", "write": "a.txt", "text": "a"})
    with shop.driving("run", "w") as driver:
        shop.says("approve", wait_until_only_notify_is_left(shop).run)
        (shop.stage / "go").touch()
    done = shop.status()
    assert (driver.returncode, done.state) == (0, "done")
    assert "a.txt" in shop.files(done.branch)


@pytest.mark.end_to_end
def test_a_fault_that_is_answered_while_another_call_finishes_is_tried_again(shop):
    shop.tasks(a=[], b=[])
    cant_start = {"sh": f"until [ -e {shop.stage}/held ]; do sleep 0.05; done", "exit": 127, "raw": None}
    shop.script(
        "developer",
        a=[cant_start, {"write": {"a.txt": ""}}],
        b=[{"sh": announces_and_waits(shop) + "; touch b.txt"}],
    )
    with shop.driving() as driver:
        until((shop.stage / "held").exists)
        until(lambda: shop.status().waiting)
        assert "takes it now" in shop.says("answer", shop.status().run, "Mended")
        (shop.stage / "go").touch()
    assert (driver.returncode, shop.status().states) == (0, {"a": "done", "b": "done"})


def test_rework_that_a_replays_new_reviewer_asks_for_is_what_lands(shop):
    workflow(shop, {"id": "one", "agent": "developer", "until": ["reviews"]}, {"id": "two", "run": "true"})
    shop.script("developer", {"": [{"write": {"x.txt": "blocked"}}, {"write": {"x.txt": "mended"}}]})
    source = shop.run("w")
    shop.settings(review=["code-reviewer"])
    finding = {"severity": "blocker", "message": "No"}
    shop.script("code-reviewer", {"": [{"result": {"verdict": "revise", "findings": [finding]}}, {}]})
    replay = Outcome(shop.crewline("replay", source.run, "--from", "two", "--current-crew", "--json"))
    assert (replay.state, shop.read(replay.branch, "x.txt")) == ("done", "mended")


def test_a_rejection_that_was_built_is_not_built_again_for_a_later_one(shop):
    inner = [
        {"id": "notes", "agent": "developer"},
        {"id": "build", "tasks": [{"id": "a"}]},
        {"id": "notes_ok", "approve": "{{ steps.notes.summary }}"},
    ]
    shop.write({".ai/workflows/inner.yaml": json.dumps({"steps": inner})})
    workflow(shop, {"id": "all", "workflow": "inner"}, ASK)
    run = shop.run("w")
    for decision in (["approve"], ["reject", "--reason", "First"], ["reject", "--reason", "Second"]):
        shop.says(decision[0], run.run, *decision[1:])
        run = shop.resume()
    assert (run.state, [task["title"] for task in run.tasks]) == ("waiting", ["a", "First"])


def reword_items(shop, old, new):
    """Change the stored text of the run's items, as if another release had written them."""
    with contextlib.closing(sqlite3.connect(shop.root / ".git/crewline/journal.sqlite")) as journal, journal:
        statement = "UPDATE events SET data = replace(data, ?, ?) WHERE type = 'asked' AND instr(data, ?)"
        assert journal.execute(statement, [old, new, old]).rowcount == 1


def test_an_answer_about_missing_work_counts_though_its_advice_was_worded_otherwise(shop):
    shop.tasks(a=[], b=["a"])
    shop.script("developer", b=[BLOCKED, {"write": {"b.txt": "b"}}])
    run = shop.run()
    shop.git("branch", "-f", run.branch, "trunk")
    shop.says("answer", run.run, "Euros")
    assert "lacks work that had landed: a." in shop.resume().item["text"]
    reword_items(shop, "To restore it", "Bring it back")
    shop.says("answer", run.run, "Continue")
    assert shop.resume().state == "done"


def test_a_verify_that_a_revised_plan_adds_is_run(shop):
    show = {"id": "ask", "approve": "{{ steps.plan.text }}"}
    workflow(
        shop, {"id": "plan", "agent": "planner"}, {"id": "build", "tasks": "{{ steps.plan.tasks }}"}, show
    )
    plans = ([{"id": "a"}], [{"id": "a", "verify": "test -e never"}])
    shop.script("planner", {"": [{"result": {"tasks": tasks}} for tasks in plans]})
    shop.says("reject", shop.run("w").run, "--reason", "Verify it")
    assert "the gate verify failed" in shop.resume().item["text"]
