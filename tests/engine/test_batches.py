"""Tasks that wait in the merge queue are proven there, side by side or together."""

import json
import random
import time

import pytest
from harness import until

NAMES = "abcde"


def logging_gate(shop, check="true"):
    """A gate that logs which tasks' files it sees."""
    seen = f"$(cat [{NAMES}].txt 2>/dev/null | tr -d '\\n')"
    return [{"name": "check", "run": f'seen={seen}; echo "$seen" >> {shop.stage}/gates; {check}'}]


def gate_runs(shop):
    return (shop.stage / "gates").read_text().split()


def when(condition):
    return f"until {condition}; do sleep 0.05; done"


def test_the_head_of_the_longest_chain_starts_first(shop):
    shop.tasks(a=[], b=[], c=[], x=[], y=["x"], z=["y"])
    both = when(f"test $(wc -l < {shop.stage}/started.jsonl) -ge 2")
    shop.script("developer", {"*": [{"sh": f"{both}; touch $CREWLINE_TASK.txt"}]})
    assert shop.run().state == "done"
    assert {call["task"] for call in shop.calls()[:2]} == {"x", "a"}


@pytest.mark.real_jobs
def test_an_entry_is_proven_on_top_of_the_entry_ahead_and_again_if_that_fails(shop):
    gates = shop.stage / "gates"
    # The gate of `a` is red, but only once `b` has passed on top of it.
    shop.settings(
        gates=logging_gate(shop, f'test "$seen" != a || {{ {when(f"grep -qx ab {gates}")}; false; }}')
    )
    shop.tasks(a=[], b=[])
    shop.script(
        "developer",
        a=[{"write": {"a.txt": "a\n"}}, {"result": {"status": "blocked", "question": "How?"}}],
        b=[{"write": {"b.txt": "b\n"}, "sh": when(f"grep -qx a {gates}")}],
    )
    run = shop.run()
    assert (run.states, shop.landed(run)) == ({"a": "waiting", "b": "done"}, ["Build b"])
    assert "a.txt" not in shop.files(run.branch)
    assert gate_runs(shop)[:2] == ["a", "ab"] and "b" in gate_runs(shop)


def queue_up(shop, check):
    """Prove each task alone, then land `a`, and keep `b` at its gate until the rest have joined the queue."""
    journal = shop.root / ".git/crewline/journal.sqlite"
    merged = "".join(f"cat {journal}* | grep -aq 'build/{name}/_land/merge#1' && " for name in "cde")
    shop.settings(
        gates=logging_gate(shop, f'test "$seen" != ab || {when(merged + "true")}; {check}'),
        review=["code-reviewer"],
        parallel=5,
    )
    shop.tasks(**{name: [] for name in NAMES})
    all_proven = when(f"test $(grep -c code-reviewer {shop.stage}/started.jsonl) -ge 5")
    a_landed = when(f"git -C {shop.root} log --branches='crewline/*' --format=%s | grep -q 'Build a'")
    b_is_first = when(f"grep -qx ab {shop.stage}/gates")
    shop.script(
        "code-reviewer", {"*": [{"sh": b_is_first}], "a": [{"sh": all_proven}], "b": [{"sh": a_landed}]}
    )


def test_a_batch_runs_the_gates_that_any_of_its_tasks_needs(shop):
    queue_up(shop, "true")
    gates = json.loads((shop.root / ".ai/crewline.yaml").read_text())["gates"]
    for name in "acez":
        run = f'test $(ls ?.txt | wc -l) != 5 -o -z "$CREWLINE_TASK" || echo {name} >> {shop.stage}/batch'
        gates.append({"name": name, "run": run, "paths": [f"{name}.txt"]})
    shop.settings(gates=gates, review=["code-reviewer"], parallel=5)
    assert shop.run().state == "done"
    assert (shop.stage / "batch").read_text().split() == ["c", "e"]


def test_reviewed_tasks_share_one_proof_of_their_merge(shop):
    queue_up(shop, "true")
    run = shop.run()
    assert sorted(shop.landed(run)) == [f"Build {name}" for name in NAMES]
    assert [each for each in gate_runs(shop) if len(each) > 1] == ["ab", "abcde", "abcde"]  # and the head's


@pytest.mark.slow
def test_a_red_batch_is_split_and_only_the_task_at_fault_goes_back(shop):
    queue_up(shop, "! test -e a.txt -a -e d.txt")
    shop.script("developer", d=[{"write": {"d.txt": "d\n"}}, {"sh": "mv d.txt other.txt"}])
    run = shop.run()
    assert sorted(shop.landed(run)) == [f"Build {name}" for name in NAMES]
    assert [len(shop.calls("developer", name)) for name in NAMES] == [1, 1, 1, 2, 1]
    assert "abcde" in gate_runs(shop)
    for commit in shop.git("rev-list", f"HEAD..{run.branch}").split():
        assert "d.txt" not in shop.files(commit)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_a_kill_while_the_queue_is_full_lands_each_task_once(shop, seed):
    queue_up(shop, "true")
    with shop.driving() as driver:
        until(lambda: (shop.stage / "gates").exists() and "abcde" in gate_runs(shop))
        time.sleep(random.Random(seed).uniform(0, 0.12))
        driver.kill()
    run = shop.resume()
    assert (run.state, sorted(shop.landed(run))) == ("done", [f"Build {name}" for name in NAMES])
    assert len(shop.calls()) == 10


@pytest.mark.slow
def test_a_run_that_is_stopped_as_a_batch_lands_knows_what_landed(shop):
    queue_up(shop, "true")
    with shop.driving() as driver:
        until(shop.calls)
        branch = f"crewline/{shop.calls()[0]['run']}"
        until(lambda: "e.txt" in shop.files(branch))
        driver.terminate()
    assert set(shop.status().states.values()) == {"done"}
