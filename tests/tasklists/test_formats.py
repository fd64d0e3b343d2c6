"""Other tools' task lists: how they are read and marked."""

import codecs
import json
import random

import pytest

from crewline.model.errors import BadInput
from crewline.tasklists.formats import mark_done
from crewline.tasklists.ordering import to_run
from crewline.tasklists.read import read_tasks
from crewline.tasklists.specs import specs_of

SPEC_KIT = """---
description: Tasks for the cart
---
# Tasks: Cart
- [P] tasks = other files
## Phase 1: Setup
**Goal**: an empty cart
- [X] T001 Make the package
- [ ] T002 [P] [US1] Add the model
  - [ ] with a total
- [~] T003 [P] Add a cache
## Phase 2
- [ ] T003a [P] Add the page (depends on T001)
```
- [ ] T900 A sample
```
<!--
- [ ] T901 Dropped
-->
"""
KIRO = """- [-] 1. Storage
  - [x] 1.1 Schema
  - [ ]* 1.2 Tests
    - _Requirements: 2.1_
- [~] 2. Pages
- [ ] 2.1 (P) List
- [ ]\\* 2.2 (P) Form
  - _Depends: 1_
"""
TAGS = {
    "master": {
        "tasks": [
            {"id": 1, "status": "done", "dependencies": [9], "subtasks": [{"id": 1, "title": "Step"}]},
            {"id": "2", "dependencies": ["1.1", 1]},
        ]
    },
    "ui": {"tasks": [{"id": 1, "status": "cancelled"}, {"id": 2, "status": "review", "dependencies": [1]}]},
}
RALPH = {"userStories": [{"id": "B", "priority": 10, "passes": False}, {"id": "A", "priority": 2}]}


def card(id_, more=""):
    return f"---\nid: {id_}\nassignee:\n  - @ann\ncreated_date: '2025-01-01'\n{more}\n---\nText\n"


BOARD = {
    "config.yml": "statuses: [Next, Shipped]\n",
    "completed/task-9 - Old.md": card("task-9"),
    "tasks/task-1 - A.md": card("task-1", "status: Shipped"),
    "tasks/task-2 - B.md": card("task-2", "status: Next\ndependencies: [TASK-1.1, task-9]"),
    "tasks/task-1.1 - C.md": card("task-1.1", "parent_task_id: task-1"),
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text if isinstance(text, str) else json.dumps(text, indent=2))
    return folder


def brief(tasks):
    """Each task as `id<dependencies`, with `+` after the id if it is done and `~` if it is skipped."""
    return " ".join(f"{t.id}{'+' * t.done}{'~' * t.skipped}<{','.join(t.depends_on)}" for t in tasks)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"tasks.md": SPEC_KIT, "spec.md": "# S"}, "T001+< T002<T001 T003~<T001 T003a<T001,T002,T003"),
        ({"tasks.md": KIRO}, "1< 2~<1 2.1<2 2.2<1,2"),
        ({"TODO.md": "* [x] Add it\n1. [ ] Add it\n- [x](link)\n"}, "add-it+< add-it-2<add-it"),
        ({"tasks.md": "- [ ] T1 A (depends on T2)\n- [ ] **T2** B\n"}, "T1<T2 T2<"),
        ({".taskmaster/tasks/tasks.json": TAGS}, "1+< 2<1 ui:1~< ui:2<ui:1"),
        ({"tasks.json": TAGS["master"]}, "1+< 2<1"),
        ({"prd.json": RALPH, "prompt.md": "# Loop"}, "A< B<A"),
        (BOARD, "task-1+< task-2<task-1"),
    ],
)
def test_a_list_is_read_and_each_task_can_be_marked(tmp_path, files, expected):
    tasks = read_tasks(written(tmp_path, files))
    assert brief(tasks) == expected
    for task in tasks:
        file = tmp_path / task.file
        file.write_bytes(mark_done(file.read_bytes(), task))
    # A mark also ticks the task's own steps, and changes no other text.
    ticked = [(t.id, t.title, t.body.lower().replace("[ ] with", "[x] with"), True) for t in tasks]
    assert [(t.id, t.title, t.body.lower(), t.done) for t in read_tasks(tmp_path)] == ticked


def test_a_task_has_its_steps_and_its_sections_notes(tmp_path):
    task = read_tasks(written(tmp_path, {"tasks.md": SPEC_KIT}))[1]
    assert task.title == "Add the model"
    assert "- [ ] with a total" in task.body
    assert "an empty cart" in task.body
    assert "T001" not in task.body


@pytest.mark.parametrize(
    "text",
    [
        "# A\n## Acceptance criteria\n- [ ] One\n- [ ] Two\n",
        "# A\n- [ ] A step\n\n**Acceptance criteria:**\n- [ ] One\n",
        "---\ntier: junior\n---\n# A\n- [ ] A step\n- [ ] Another\n",
    ],
)
def test_one_task_with_checkboxes_is_still_one_task(tmp_path, text):
    assert brief(read_tasks(written(tmp_path, {"a.md": text}) / "a.md")) == "a<"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"tasks.md": "# Tasks\nNone yet.\n", "spec.md": "# S"}, "tasks.md: no tasks found"),
        ({"spec.md": "# S", "plan.md": "# P"}, "no tasks.md"),
        ({"prd.json": {"userStories": []}}, "no tasks found"),
        ({"prd.json": '{"userStories": [\n{]}'}, "prd.json:2: not valid JSON"),
        ({"prd.json": {"userStories": [{"id": "A", "passes": "soon"}]}}, 'prd.json:5: "passes"'),
        ({"tasks.json": {"tasks": [{"id": 1, "status": "dnoe"}]}}, "tasks.json:5: unknown status"),
        ({"tasks.json": {"tasks": [{"id": 1, "dependencies": [4]}]}}, 'unknown id "4"'),
    ],
)
def test_a_bad_list(tmp_path, files, message):
    with pytest.raises(BadInput, match=message):
        read_tasks(written(tmp_path, files))


def test_order_is_kept_across_tasks_that_are_not_run(tmp_path):
    tasks = read_tasks(written(tmp_path, {"tasks.md": "- [ ] a\n- [x] b\n- [~] c\n- [ ] d\n"}))
    assert brief(to_run(tasks, True)) == "a< b+<a d<a"


@pytest.mark.parametrize(("status", "mark"), [("To Do", " "), ("Done", "x"), ("Won't Do", "x")])
def test_a_subtask_that_was_set_aside_is_not_an_open_step(tmp_path, status, mark):
    step = card("task-1.1", f"parent_task_id: task-1\nstatus: {status}")
    (task,) = read_tasks(written(tmp_path, {"task-1 - A.md": card("task-1"), "task-1.1 - B.md": step}))
    assert f"## [{mark}] task-1.1" in task.body


def test_the_spec_is_bounded_and_follows_no_link(tmp_path):
    files = {"tasks.md": "- [ ] a\n", "design.md": "x" * 99_000, "specs/cart/spec.md": "Delta"}
    folder = written(tmp_path / "changes" / "cart", files)
    (folder / "spec.md").symlink_to(written(tmp_path, {"private": "No"}) / "private")
    (specs,) = specs_of(read_tasks(folder), folder).values()
    assert {spec.path: (len(spec.text), spec.is_cut) for spec in specs} == {
        "design.md": (24_000, True),
        "specs/cart/spec.md": (5, False),
    }


@pytest.mark.parametrize("name", ["tasks.md", "tasks.json", "prd.json", "1 - A.md"])
def test_marking_changes_only_that_task(tmp_path, name):
    for seed in range(40):
        dice = random.Random(seed)
        flags = [dice.random() < 0.3 for _ in range(1 if name == "1 - A.md" else dice.randint(1, 6))]
        chosen = dice.randrange(len(flags))
        file = tmp_path / name
        file.write_bytes(random_list(name, seed, flags))
        task = read_tasks(file)[chosen]
        flags[chosen] = True
        assert mark_done(file.read_bytes(), task) == random_list(name, seed, flags), seed


def random_list(name, seed, flags):
    """A list in the format that `name` implies. `flags` say which tasks are done, and the seed the rest."""
    dice = random.Random(seed)
    decoys = ["Same", "Цена 🛒", "a [ ] b", '"status": "pending", "passes": false }', "a\u2028b\\"]
    rows = [(number, dice.choice(decoys), flag) for number, flag in enumerate(flags, 1)]
    layout = {"indent": dice.choice([None, 2, "\t"]), "ensure_ascii": dice.random() < 0.5}
    if name == "tasks.md":
        text = "\n".join(
            f"{dice.choice('-*+')} [{'x' if flag else ' '}] {dice.choice(['', f'T{n} '])}{title}"
            + dice.choice(
                ["", f"\n  - [{'x' if flag else ' '}] A step", "\n\n## More", "\n```\n- [ ] Sample\n```"]
            )
            for n, title, flag in rows
        )
    elif name == "tasks.json":
        steps = [{"id": 1, "status": "pending"}]
        tasks = [
            {"subtasks": steps, "id": n, "title": title, "status": "done" if flag else "pending"}
            for n, title, flag in rows
        ]
        text = json.dumps(dice.choice([{"tasks": tasks}, {"tasks": {"tasks": tasks}}]), **layout)
    elif name == "prd.json":
        text = json.dumps({"userStories": [{"id": n, "title": t, "passes": f} for n, t, f in rows]}, **layout)
    else:
        text = card("task-1", f"status: {'Done' if flags[0] else 'To Do'} # kept")
    text = (text + dice.choice(["", "\n"])).replace("\n", dice.choice(["\n", "\r\n", "\r"]))
    return dice.choice([b"", codecs.BOM_UTF8]) + text.encode()


def test_a_subtasks_dependency_is_found_where_whole_numbers_have_a_point(tmp_path):
    step = {"id": 1.0, "title": "Step", "dependencies": ["2.1"]}
    tasks = [{"id": 1.0, "title": "A", "subtasks": [step]}, {"id": 2.0, "title": "B"}]
    (tmp_path / "tasks.json").write_text(json.dumps({"tasks": tasks}))
    assert {task.id: task.depends_on for task in read_tasks(tmp_path / "tasks.json")}["1.0"] == ["2.0"]
