"""Lists are read by their structure, and no open item is lost."""

import json
import random
import re

import pytest

from crewline.model.errors import BadInput
from crewline.tasklists.formats import FORMATS, mark_done
from crewline.tasklists.ordering import to_run
from crewline.tasklists.read import read_tasks


def plan(task="Task", step="Step", count=3):
    steps = "".join(f"- [ ] **{step} {n}: Go**\n\n```sh\n# run\n```\n\n" for n in range(1, 5))
    return "# Cart\n\nIn Python.\n\n" + "".join(f"### {task} {n + 1}: Part\n\n{steps}" for n in range(count))


def story(number, status):
    return f"# Story {number}: Pay\n\n{status}\n\n## Acceptance Criteria\n1. Paid\n\n## Tasks\n- [ ] Form\n"


def bead(id_, *links, **more):
    dependencies = [{"depends_on_id": other, "type": kind} for kind, other in links]
    return json.dumps({"id": id_, "title": "T", "status": "open", "dependencies": dependencies} | more) + "\n"


def master(*needs):
    tasks = [{"id": n, "subtasks": [{"id": 1, "dependencies": each}]} for n, each in enumerate(needs, 1)]
    return json.dumps({"tasks": tasks})


def read(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return read_tasks(folder / name if len(files) == 1 else folder)


def brief(tasks):
    """Each task as `id<dependencies`, with `+` after the id if it is done and `~` if it is skipped."""
    return " ".join(f"{t.id}{'+' * t.done}{'~' * t.skipped}<{','.join(t.depends_on)}" for t in tasks)


BEADS = (
    bead("e", ("blocks", "a"), ("blocks", "e.1"), issue_type="epic")
    + bead("e.1", ("parent-child", "e"), ("related", "z"))
    + bead("a", ("blocks", "gone"), priority=0)
    + bead("gone", status="tombstone")
    + '\n{"_type":"memory","key":"k"}\n'
    + bead("z", ("blocks", "e"))
    + bead("c", status="closed")
    + bead("d", status="deferred")
)
STORIES = {
    "1.1.md": story("1.1", "Status: done"),
    "1.2.md": story("1.2", "## Status\n\nApproved"),
    "1.3.md": story("1.3", "**Status:** review").replace("[ ]", "[x]"),
    "1.10.md": story("1.10", "Status: review"),
}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.md": plan()}, "1< 2<1 3<2"),
        ({"a.md": plan("Tehtävä", "Vaihe")}, "1< 2<1 3<2"),
        ({"a.md": plan(count=1)}, "1<"),
        ({"a.md": plan(count=2) + "## Last check\n- [ ] All\n"}, "1< 2<1 last-check<2"),
        ({"a.md": "# P\n## Task 1: A\nText\n## Task 2: B\nStatus: todo\n## Task 3: C ✅\n"}, "1< 2<1 3+<2"),
        ({"a.md": "## Phase 1: A\n- [ ] One\n- [ ] Two\n## Phase 2: B\n- [ ] Six\n"}, "one< two<one six<two"),
        ({"a.md": "## Task 1\n- [ ] 1.1 A\n## Task 2\n- [ ] 2.1 B\n"}, "1.1< 2.1<1.1"),
        ({"a.md": "# A\n## Task 1\nX\n## Task 2\nY\n## Acceptance criteria\n- Z\n"}, "a<"),
        ({"a.md": "# Экспорт\n## Критерии приёмки\n- [ ] Раз\n- [ ] Два\n"}, "a<"),
        ({"a.md": "# Vienti\nLisää vienti.\n## Hyväksymisehdot\n- [ ] Yksi\n- [ ] Kaksi\n"}, "a<"),
        ({"a.md": "# Shop\nA shop.\n## Tasks\n- [ ] One\n- [ ] Two\n"}, "one< two<one"),
        *(
            ({"a.md": f"# Shop\nA shop.\n## {name}\n- [ ] One\n- [x] Two\n"}, "one< two+<one")
            for name in ("Next up", "Backend", "Do zrobienia", "Что осталось", "やること")
        ),
        ({"a.md": "# A\nDo it.\n## Done when\n- [ ] One\n- [ ] Two\n"}, "a<"),
        ({"a.md": "# A\nIt shows:\n\n> - [ ] B\n\n| C | [x] |\n\n    [ ] Remember me\n"}, "a<"),
        ({"a.md": "# A\n| [ ] | B |\n| [ ] | C |\n"}, "b< c<b"),
        ({"a.md": "- [ ] A\n## See\n- [RFC] B\n## Doing\n- [WIP] C\n"}, "a< rfc-b~<a c<rfc-b"),
        ({"todo.md": "## A\n- [api] B\n## C\n- [ui] D\n"}, "api-b< ui-d<api-b"),
        ({"a.md": "# P\n- [x] Task 1\n- [ ] 2. B\n## Task 1: A\nX\n## Task 2: B\nY\n"}, "1+< 2<1"),
        ({"a.md": "# P\n- [x] 1. Install\n## Task 1: A\nX\n## Task 2: B\nY\n"}, "p+< 1<p 2<1"),
        (
            {"a.md": "## Story 1\n- [ ] T1 A\n## Story 2\n- [ ] T2 B\n## More\n- [ ] Vue 1 fix\n"},
            "T1< T2<T1 vue-1-fix<T2",
        ),
        ({f"1.{n}.md": f"---\nstatus: todo\n---\n# Part 1.{n}\n" for n in (1, 2)}, "1.1< 1.2<"),
        ({"tasks.json": master(["9.1"], [])}, "1< 2<"),
        ({"a.md": "- [x] A\n- [WIP] Route\n- [api] Key\n- [P] a note\n"}, "a+< route<a api-key<route"),
        ({"a.md": "- [x] A\n  - [ ] B\n- [x] C\n  - [ ]* D\n  - [api] a note\n"}, "a< c+<a"),
        ({"a.md": "> - [ ] A\n\n| | |\n|-|-|\n| [ ] | B |\n\n☐ C\n"}, "a< b<a c<b"),
        ({"a.md": "# A\n\n**Status**: ✅ Done (May)\n", "b.md": "# B\nStatus: 404\n"}, "a+< b<"),
        ({"a.md": "# A\n## API\nStatus: done\n", "b.md": "# B\nStatus: not done\n"}, "a< b<"),
        (STORIES, "1.1+< 1.2< 1.3~<1.2 1.10<1.3"),
        ({"tasks.json": master(["2.1", 3], [], [])}, "1<2 2< 3<"),
        ({"tasks.json": master([2.1], ["1.1"])}, "1<2 2<"),
        ({"issues.jsonl": BEADS}, "a< e~<a,e.1 e.1<a z<e c+< d~<"),
    ],
)
def test_a_list_is_read_and_marked_one_task_at_a_time(tmp_path, files, expected):
    tasks = read(tmp_path, files)
    assert brief(tasks) == expected
    done = {task.id: task.done for task in tasks}
    for task in tasks:
        file = tmp_path / task.file
        marked = mark_done(file.read_bytes(), task)
        assert mark_done(marked, task) == marked
        file.write_bytes(marked)
        done[task.id] = True
        assert {t.id: t.done for t in read_tasks(file if len(files) == 1 else tmp_path)} == done


@pytest.mark.parametrize("heading", ["Критерии приёмки", "Hyväksymisehdot"])
def test_the_boxes_of_one_task_are_its_criteria(tmp_path, heading):
    (task,) = read(tmp_path, {"a.md": f"# A\nDo it.\n## {heading}\n- [ ] One\n- [ ] Two\n"})
    assert task.criteria == ["One", "Two"]


def test_a_note_that_is_set_aside_does_not_break_the_order(tmp_path):
    tasks = read(tmp_path, {"a.md": "- [ ] A\n## Log\n- [2025-01-02] B\n## Next\n- [ ] C\n"})
    assert brief(to_run(tasks, is_ordered=True)) == "a< c<a"


def test_a_sprints_board_closes_stories_and_its_documents_are_set_aside(tmp_path):
    files = {"1.1.md": story("1.1", "Status: draft"), "retro.md": "---\nstatus: final\n---\n# Retro\n"}
    assert brief(read(tmp_path, files | {"sprint-status.yaml": ""})) == "1.1< retro~<"
    assert brief(read(tmp_path, files | {"sprint-status.yaml": "stories:\n  1.1: done\n"})) == "1.1+< retro~<"


def test_what_waits_for_an_epic_waits_for_its_issues(tmp_path):
    tasks = to_run(read(tmp_path, {"issues.jsonl": BEADS}), is_ordered=False)
    assert brief(tasks) == "a< e.1<a z<a,e.1 c+<"


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.md", plan(), plan().replace("[ ]", "[x]", 4)),
        ("a.md", "## Task 1\nA\n## Task 2\nB", "## [x] Task 1\nA\n## Task 2\nB"),
        ("a.md", "- [ ] Task 1\n## Task 1\nA\n## Task 2\nB", "- [x] Task 1\n## Task 1\nA\n## Task 2\nB"),
        ("todo.md", "- [api] Key\n", "- [x] [api] Key\n"),
        ("a.md", story("1.1", "Status: ready-for-dev"), story("1.1", "Status: done")),
        ("a.md", story("1.1", "## Status\n**In Progress**"), story("1.1", "## Status\n**Done**")),
        (
            "issues.jsonl",
            '{"id":"a","title":"é","status":"open","updated_at":"2025-01-01T10:00:00.123456789-08:00"}\n'
            + bead("b"),
            '{"closed_at": "2025-01-01T10:00:01-08:00", "id":"a","title":"é","status":"closed",'
            '"updated_at":"2025-01-01T10:00:01-08:00"}\n' + bead("b"),
        ),
    ],
)
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_mark_changes_nothing_else(tmp_path, name, before, after, start, ending):
    before, after = (start + text.replace("\n", ending) for text in (before, after))
    assert mark_done(before.encode(), read(tmp_path, {name: before})[0]).decode() == after


def test_a_stored_run_that_took_a_plans_steps_for_tasks_still_marks_them():
    data = plan().encode()
    task = FORMATS["checklist"].read(data, "a.md")[4].model_copy(update={"format": "checklist"})
    assert task.id == "step-1-go-2"
    assert re.findall(r"\[(.)\]", mark_done(data, task).decode()) == [*"    x       "]
    criteria = "# A\n## Критерии приёмки\n- [ ] Раз\n- [ ] Два\n"
    marked = mark_done(criteria.encode(), task.model_copy(update={"id": "раз"}))
    assert marked.decode() == criteria.replace("[ ]", "[x]", 1)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("todo.md", "- [ ] A\n\n```\ncode\n- [ ] B\n", "todo.md:3: .*line 5"),
        ("todo.md", "- [ ] A\n\n<!-- later\n- [ ] B\n", "todo.md:3: .*line 4"),
        ("todo.md", "- [x] A\n- B [ ]\n", "todo.md:2: this open box"),
        ("a.md", plan(count=2) + "```\n### Task 3: C\n```\n", r"a.md:\d+: this task is inside"),
        ("issues.jsonl", bead("a", ("blocks", "b")), 'issues.jsonl:1: .*unknown id "b"'),
        ("issues.jsonl", bead("a") + "<<<<<<< HEAD\n", "issues.jsonl:2: not valid JSON"),
        ("issues.jsonl", bead("a") + '{"id": "b"}', 'issues.jsonl:2: "title"'),
    ],
)
def test_a_list_that_would_lose_an_item_is_refused_with_its_line(tmp_path, name, text, message):
    with pytest.raises(BadInput, match=message):
        read(tmp_path, {name: text})


HEADINGS = ["Setup", "Phase {n}", "Task {n}: Do", "Задача {n}. Дело", "任务 {n}", "Notes", "Osa {n}"]
HEADINGS += ["Acceptance criteria", "Критерии приёмки", "Hyväksymisehdot"]
OPEN_BOXES = ["- [ ] {}", "* [ ] {}", "1. [ ] {}", "- [WIP] {}", "- [/] {}", "- [в работе] {}", "- [🔄] {}"]
OPEN_BOXES += ["[ ] {}", "- ☐ {}", "- \\[ \\] {}", "- - [ ] {}", "| [ ] | {} |", "| {} | [x] | [ ] |"]
OTHER_TEXT = ["Some words.", "- A bullet", "**Acceptance criteria:**", "---", "Status: done"]
OTHER_TEXT += ["```\n- [ ] sample\n```", "~~~md\n## Task 99\n~~~", "<!--\n- [ ] sample\n-->"]


def generated(dice):
    """A list, and a word for each of its open boxes."""
    lines, words = ["# Work", "", "- [ ] First"], []
    for n in range(1, dice.randint(2, 16)):
        lines += [""] * dice.randint(0, 1)
        if dice.random() < 0.3:
            lines.append(f"{'#' * dice.randint(2, 4)} {dice.choice(HEADINGS).format(n=n)}")
        if dice.random() < 0.2:
            lines += ["", dice.choice(OTHER_TEXT), ""]
        lead = dice.choice(["", "", "", "  ", "    ", "\t", "> ", "> > ", ">   "])
        text = dice.choice(["", "", f"T{n} ", "**Step 1** ", "Шаг 1: ", f"{n}. "]) + f"w{n}w"
        is_open = dice.random() < 0.6
        lines.append(lead + dice.choice(OPEN_BOXES if is_open else ["- [x] {}", "- [DONE] {}"]).format(text))
        words += [f"w{n}w"] * is_open
    return "\n".join(lines).replace("\n", dice.choice(["\n", "\r\n"])), words


def test_every_open_box_is_in_a_task_that_is_to_do(tmp_path):
    lost = []
    for seed in range(400):
        dice = random.Random(seed)
        text, words = generated(dice)
        name = dice.choice(["tasks.md", "plan.md", "cart.md"])
        tasks = read(tmp_path, {name: text})
        to_do = [task for task in tasks if not (task.done or task.skipped)]
        if not all(any(word in task.body for task in to_do) for word in words):
            lost.append(seed)
            continue
        data = text.encode()
        for task in to_do:
            data = mark_done(data, task)
        after = read(tmp_path, {name: data.decode()})
        assert [(t.id, t.done) for t in after] == [(t.id, True) for t in tasks], seed
    assert not lost, f"{len(lost)} lists lose a box"
