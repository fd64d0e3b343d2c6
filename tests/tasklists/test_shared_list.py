"""Runs of tasks that share one file."""

import pytest

pytestmark = pytest.mark.slow
LIST = "- [ ] T1 [P] One\n- [ ] T2 [P] Two\n- [~] T3 Three"


def test_parallel_tasks_mark_one_list_and_an_agents_own_ticks_are_dropped(shop):
    shop.settings(review=["spec-reviewer"])
    shop.commit({"cart/tasks.md": LIST, "cart/spec.md": "Carts hold ten items."})
    ticks = {"write": {"cart/tasks.md": LIST.replace("[ ]", "[X]")}, "sh": "touch $CREWLINE_TASK.txt"}
    shop.script("developer", {"*": [ticks]})
    run = shop.run("tasks", "cart")
    assert (run.code, sorted(shop.landed(run)), len(shop.calls("developer"))) == (0, ["One", "Two"], 2), run
    assert shop.read(f"{run.branch}~", "cart/tasks.md").count("[x]") == 1
    assert shop.read(run.branch, "cart/tasks.md") == LIST.replace("[ ]", "[x]")
    for role in ("developer", "spec-reviewer"):
        assert "cart/spec.md\n```\nCarts hold ten items.\n```" in shop.calls(role)[0]["prompt"]
    again = shop.run("tasks", "cart", "--base", run.branch)
    assert (again.code, len(shop.calls("developer"))) == (0, 2)


def test_a_task_that_is_not_committed_runs_once_however_the_others_are_ticked(shop):
    shop.write({"TODO.md": "- [~] Zero\n- [ ] One\n"})
    run = shop.run("tasks", "TODO.md")
    assert shop.git("show", "--format=", "--name-only", run.branch) == "one.txt"
    shop.git("merge", run.branch)
    shop.write({"TODO.md": "- [x] New\n- [x] Zero\n- [ ] One\n"})
    assert (shop.run("tasks", "TODO.md").code, len(shop.calls())) == (0, 1)
