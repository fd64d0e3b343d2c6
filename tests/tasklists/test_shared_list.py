"""Runs of tasks that share one file."""

import json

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


BEADS = "".join(f'{{"id":"b-{n}","title":"Issue {n}","status":"open"}}\n' for n in (1, 2))
PLAN = "".join(f"### Task {n}: Part {n}\n- [ ] **Step 1** Test\n- [ ] **Step 2** Code\n" for n in (1, 2))
STORIES = {f"stories/1-{n}-a.md": f"# Story 1.{n}: A\n\nStatus: ready-for-dev\n" for n in (1, 2)}


@pytest.mark.parametrize(
    ("files", "path", "title", "mark"),
    [
        ({".beads/issues.jsonl": BEADS}, ".beads/issues.jsonl", "Beads' issues", '"closed"'),
        ({"cart.md": PLAN}, "cart.md", "a plan with a heading per task", "[x] **Step 2"),
        (STORIES, "stories", "BMAD stories", "Status: done"),
    ],
)
def test_a_run_says_what_it_read_and_marks_each_task_once(shop, files, path, title, mark):
    shop.commit(files)
    run = shop.run("tasks", path)
    assert (run.code, len(shop.calls("developer"))) == (0, 2), run
    assert run.log.startswith(f"Read {path} as {title}: 2 tasks, 2 to do in this run.\n")
    assert sum(shop.read(run.branch, name).count(mark) for name in files) == 2
    again = shop.run("tasks", path, "--base", run.branch)
    assert (again.code, len(shop.calls("developer"))) == (0, 2)


def test_a_task_that_an_earlier_release_ticked_without_its_steps_is_not_built_again(shop):
    text = "- [x] T1 One\n  - [ ] A step\n- [x] T2 Two\n  - [ ] A step\n- [x] T3 Six\n  - [ ]* A test\n"
    shop.commit({"todo.md": text})
    shop.git("commit", "--amend", "-m", "One\n\nCrewline-Task: T1")
    run = shop.run("tasks", "todo.md")
    assert (run.code, shop.landed(run)) == (0, ["Two"]), run
    assert "open steps, which are left out of this run: T3" in run.log


def test_a_run_names_each_dependency_of_a_subtask_that_it_does_not_keep(shop):
    needs = {1: ["2.1", "1.2"], 2: ["1.1", "9.1"]}
    tasks = [{"id": n, "title": f"T{n}", "subtasks": [{"dependencies": needs[n]}]} for n in needs]
    shop.commit({"tasks.json": json.dumps({"tasks": tasks})})
    run = shop.run("tasks", "tasks.json")
    log = " ".join(run.log.split())
    assert (run.code, shop.landed(run)) == (0, ["T2", "T1"]), run
    assert "a subtask of 1" not in log
    assert "tasks.json:1: a subtask of 2 depends on task 1, which itself waits for 2" in log
    assert "a subtask of 2 depends on task 9, which is not in the list" in log
