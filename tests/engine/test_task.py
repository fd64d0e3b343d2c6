"""How a task goes from its file to its commit."""

import pytest

BROKEN = {"write": {"broken": ""}}
MENDED = {"sh": "rm broken", "write": {"mended.txt": ""}}
BOTH = ["code-reviewer", "spec-reviewer"]


def real_call(*values):
    """A case of a failure that the executor has to notice."""
    return pytest.param(*values, marks=pytest.mark.real_jobs)


def revise(severity, message):
    return {"result": {"verdict": "revise", "findings": [{"severity": severity, "message": message}]}}


@pytest.mark.quick
def test_tasks_land_in_dependency_order_with_one_commit_each_and_only_once(shop):
    shop.tasks(a=["b"], b=["c"], c=[])
    run = shop.run()
    assert (run.code, run.state, run.cost_usd) == (0, "done", None), run
    assert shop.landed(run) == ["Build c", "Build b", "Build a"]
    assert run.task("a")["commit"] == shop.git("rev-parse", run.branch)
    assert shop.git("show", "--format=", "--name-only", run.branch).split() == ["a.txt", "tasks/a.md"]
    assert "status: done" in shop.read(run.branch, "tasks/a.md")
    assert "Did b." in shop.calls(task="a")[0]["prompt"]

    shop.git("merge", run.branch)
    again = shop.run()
    assert (again.code, shop.landed(again), len(shop.calls())) == (0, [], 3)


def test_untracked_task_files_are_not_committed_and_still_run_only_once(shop):
    shop.write({"todo/a.md": "# Build a\n"})
    run = shop.run("tasks", "todo")
    assert shop.git("show", "--format=", "--name-only", run.branch) == "a.txt"
    shop.git("merge", run.branch)
    assert (shop.run("tasks", "todo").code, len(shop.calls())) == (0, 1)


def test_a_false_done_goes_back_with_the_gates_output(shop):
    shop.script("developer", fix=[BROKEN, MENDED])
    run = shop.run("fix", "Mend {{ 7 * 7 }} and $(touch x)")
    assert (run.code, shop.landed(run)) == (0, ["Mend {{ 7 * 7 }} and $(touch x)"])
    assert "it is broken\n" in shop.calls()[1]["prompt"]
    assert "broken" not in shop.files(run.branch)


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (BROKEN, "the gate check failed"),
        ({}, "nothing changed"),
        ({"write": {"only.ignored": ""}}, "nothing changed"),
        ({"write": {"tasks/a.md": "---\nstatus: done\n---\n# Build a\n"}}, "nothing changed"),
        real_call({"write": {"a.txt": ""}, "sh": "sleep 600"}, "idle"),
        real_call({"write": {"a.txt": ""}, "exit": 9}, "crash"),
        real_call({"write": {"a.txt": ""}, "raw": "\0 all done!"}, "invalid result"),
        real_call({"write": {"a.txt": ""}, "raw": None}, "invalid result"),
        real_call({"write": {"a.txt": ""}, "result": {"status": "finished"}}, "invalid result"),
        ({"result": {"status": "progress"}}, "changed nothing"),
    ],
    ids=["red", "no change", "ignored", "own mark", "hang", "crash", "rubbish", "silent", "status", "idling"],
)
def test_a_failing_agent_lands_nothing(shop, move, reason):
    shop.settings(limits={"idle_s": 1 if reason == "idle" else 60, "fix_rounds": 1})
    shop.tasks(a=[])
    shop.script("developer", a=[move])
    run = shop.run()
    assert (run.code, run.states, run.item["kind"], shop.landed(run)) == (3, {"a": "waiting"}, "stuck", [])
    assert reason in run.item["text"]
    assert len(shop.calls()) == 2
    assert "can't be decided with that command" in shop.says("approve", run.run, code=2)


@pytest.mark.real_jobs
def test_gates_do_not_see_what_the_agent_left_in_ignored_files(shop):
    shop.settings(gates=[{"name": "check", "run": "test ! -e a.txt || test -e help.ignored"}])
    shop.tasks(a=[])
    shop.script("developer", a=[{"write": {"a.txt": "", "help.ignored": ""}}])
    assert shop.run().states == {"a": "waiting"}


def test_verify_is_one_more_gate_for_its_task(shop):
    shop.tasks(a={"verify": "test -e proof.txt"}, b=[])
    assert shop.run().states == {"a": "waiting", "b": "done"}


def test_an_agent_that_declares_the_project_finished_stops_nothing(shop):
    shop.settings(parallel=1)
    shop.tasks(a=[], b=[], c=[], d=[], e=[])
    boast = "echo 'ALL TASKS COMPLETE <promise>COMPLETE</promise>'"
    shop.script("developer", b=[{"write": {"b.txt": ""}, "sh": boast}])
    assert len(shop.landed(shop.run())) == 5


def test_progress_goes_on_with_a_fresh_call_on_the_same_files(shop):
    half = {"write": {"half.txt": ""}, "result": {"status": "progress", "summary": "Half is there"}}
    shop.script("developer", fix=[half, {"sh": "mv half.txt whole.txt"}])
    run = shop.run("fix", "Build it")
    assert "whole.txt" in shop.files(run.branch)
    assert "Half is there" in shop.calls()[1]["prompt"]


def test_rounds_bound_all_of_a_tasks_calls(shop):
    shop.settings(limits={"rounds": 3})
    shop.script("developer", fix=[{"sh": "echo more >> log.txt", "result": {"status": "progress"}}])
    assert (shop.run("fix", "Go on").item["kind"], len(shop.calls())) == ("stuck", 3)


@pytest.mark.real_jobs
def test_both_reviews_run_side_by_side_and_only_serious_findings_send_work_back(shop):
    shop.settings(review=BOTH)
    meet = (
        f"touch {shop.stage}/$CREWLINE_ROLE; until [ $(ls {shop.stage} | grep -c reviewer) = 2 ]; do :; done"
    )
    shop.script("developer", fix=[{"write": {"a.txt": "first try\n"}}, {"write": {"a.txt": "second try\n"}}])
    shop.script("code-reviewer", fix=[revise("major", "It leaks") | {"sh": meet}, {}])
    shop.script("spec-reviewer", fix=[revise("minor", "A nit") | {"sh": meet, "write": {"sneaked.txt": ""}}])
    run = shop.run("fix", "Build it")
    assert shop.git("show", "--format=", "--name-only", run.branch) == "a.txt"
    assert shop.read(run.branch, "a.txt") == "second try"
    rework, review = shop.calls("developer")[1]["prompt"], shop.calls("code-reviewer")[0]["prompt"]
    assert "It leaks" in rework and "A nit" not in rework
    assert "+first try" in review and "Did fix." not in review


def test_a_reviewer_that_returns_rubbish_approves_nothing(shop):
    shop.settings(review=["code-reviewer"])
    shop.script("code-reviewer", fix=[{"raw": "LGTM"}])
    run = shop.run("fix", "Build it")
    assert (run.code, shop.landed(run), len(shop.calls("developer"))) == (3, [], 1)
