"""Tasks that were built side by side meet on the branch."""

import pytest


def after(shop, task):
    """A command that waits until that task has landed."""
    log = f"git -C {shop.root} log --branches='crewline/*' --format=%s"
    return f"until {log} | grep -q 'Build {task}'; do sleep 0.1; done"


def test_a_conflict_goes_back_to_the_developer_with_both_sides(shop):
    shop.commit({"list.txt": "start\n"})
    shop.tasks(a=[], b=[])
    shop.script(
        "developer",
        a=[{"write": {"list.txt": "start\na\n"}}],
        b=[
            {"write": {"list.txt": "start\nb\n"}, "sh": after(shop, "a")},
            {"write": {"note.txt": "I left the markers in"}},
            {"sh": "grep -v '^[<=>]' list.txt > new && mv new list.txt"},
        ],
    )
    run = shop.run()
    assert (run.code, shop.landed(run)) == (0, ["Build a", "Build b"])
    assert shop.read(run.branch, "list.txt") == "start\na\nb"
    _, second, third = (call["prompt"] for call in shop.calls(task="b"))
    assert "conflicts with what landed meanwhile, in list.txt" in second
    assert "conflict markers are left in list.txt" in third


@pytest.mark.parametrize("late", ["developer", "code-reviewer"])
def test_tasks_that_merge_cleanly_and_break_together_end_green(shop, late):
    """With a late reviewer, b was proven alone, and only the queue's proof can catch it."""
    shop.settings(gates=[{"name": "check", "run": "! test -e a.txt -a -e b.txt"}], review=["code-reviewer"])
    shop.tasks(a=[], b=[])
    b_is_proven = f'until grep -q \'reviewer", "task": "b\' {shop.stage}/started.jsonl; do sleep 0.1; done'
    wait = {late: after(shop, "a")}
    shop.script(
        "developer",
        a=[{"write": {"a.txt": ""}, "sh": ":" if late == "developer" else b_is_proven}],
        b=[{"write": {"b.txt": ""}, "sh": wait.get("developer", ":")}, {"sh": "mv b.txt b2.txt"}],
    )
    shop.script("code-reviewer", b=[{"sh": wait.get("code-reviewer", ":")}])
    run = shop.run()
    assert (run.code, shop.landed(run)) == (0, ["Build a", "Build b"])
    assert {"a.txt", "b.txt", "b2.txt"} & set(shop.files(run.branch)) == {"a.txt", "b2.txt"}
    assert "b2.txt" in shop.calls("code-reviewer", "b")[-1]["prompt"]


def test_a_commit_that_a_person_adds_to_the_branch_is_built_on(shop):
    shop.tasks(a=[], b={"depends_on": ["a"], "mode": "hitl"})
    run = shop.run()
    theirs = shop.git("commit-tree", "-p", run.branch, "-m", "By hand", f"{run.branch}^{{tree}}")
    shop.git("branch", "-f", run.branch, theirs)
    for _ in ("start", "land"):
        shop.says("approve", run.run)
        run = shop.resume()
    assert (run.code, shop.landed(run)) == (0, ["Build a", "By hand", "Build b"])


@pytest.mark.slow
def test_two_runs_at_once_do_not_disturb_each_other(shop):
    shop.commit({f"{side}/{side}{n}.md": f"# Build {side}{n}\n" for side in "xy" for n in range(4)})
    both = f"until [ $(grep -c '\"[xy]0\"' {shop.stage}/started.jsonl) = 2 ]; do sleep 0.1; done"
    shop.script("developer", {"*": [{"sh": f"{both}; echo $CREWLINE_RUN > $CREWLINE_TASK.txt"}]})
    with shop.driving("run", "tasks", "x") as first, shop.driving("run", "tasks", "y") as second:
        pass
    assert (first.returncode, second.returncode, len(shop.calls())) == (0, 0, 8)
    for side in "xy":
        run = shop.status(shop.calls(task=f"{side}0")[0]["run"])
        made = [name for name in shop.files(run.branch) if name.endswith(".txt")]
        assert {name: shop.read(run.branch, name) for name in made} == {
            f"{side}{n}.txt": run.run for n in range(4)
        }
