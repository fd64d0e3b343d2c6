"""A person's "no" is never taken for "yes", and its reason reaches someone who can act on it."""

import pytest
from own_workflows import workflow

WRITER = "---\ncontract: document\n---\nWrite."
ASK = {"id": "ask", "approve": "Good?"}
BUILD = {"id": "build", "tasks": [{"id": "a", "title": "Build a"}]}
PLANNED = [{"id": "plan", "agent": "planner"}, {"id": "build", "tasks": "{{ steps.plan.tasks }}"}]
NEEDS_A_PERSON = [{"mode": "hitl"}, {"tier": "critical", "verify": "test -e a.txt"}]


def writers(shop, *names):
    for name in names:
        shop.write({f".ai/agents/{name}.md": WRITER})
        shop.script(name, {"*": [{"result": {"text": f"{name} {number}"}} for number in (1, 2, 3)]})


def plans(shop, *each):
    shop.script("planner", {"": [{"result": {"tasks": tasks}} for tasks in each]})


def noting(shop, word):
    """A command that leaves a trace outside the repository."""
    return f"echo {word} >> {shop.stage}/notes"


def notes(shop):
    file = shop.stage / "notes"
    return file.read_text().split() if file.exists() else []


def roles(shop):
    return [call["role"] for call in shop.calls()]


def reject(shop, run, reason=None):
    shop.says("reject", run.run, run.item["id"], *(["--reason", reason] if reason else []))
    return shop.resume()


def approve(shop, run):
    shop.says("approve", run.run, run.item["id"])
    return shop.resume()


@pytest.mark.parametrize("front", NEEDS_A_PERSON)
def test_a_start_that_is_rejected_with_a_reason_waits_again(shop, front):
    shop.tasks(a=front)
    first = shop.run()
    second = reject(shop, first, "Not before Monday")
    assert shop.calls() == []
    assert (second.states, second.item["kind"]) == ({"a": "waiting"}, "approval")
    assert second.item["id"] != first.item["id"] and "Not before Monday" in second.item["text"]
    assert shop.resume().item == second.item

    third = reject(shop, second, "Not before Monday")
    assert shop.calls() == [] and third.item["id"] not in (first.item["id"], second.item["id"])
    done = approve(shop, approve(shop, third))
    assert (done.state, shop.landed(done), roles(shop)) == ("done", ["Build a"], ["developer"])


@pytest.mark.parametrize("front", NEEDS_A_PERSON)
def test_a_start_that_is_rejected_with_no_reason_fails_the_task(shop, front):
    shop.tasks(a=front, b=["a"], c=[])
    failed = reject(shop, shop.run())
    assert (failed.code, failed.states) == (1, {"a": "failed", "b": "skipped", "c": "done"})
    assert [call["task"] for call in shop.calls()] == ["c"]


def failing(shop, kind):
    step = {"id": "send", kind: f"{noting(shop, 'tried')}; false", "on_failure": "ask"}
    return step | {"reversible": True} if kind == "effect" else step


@pytest.mark.parametrize("reason", ["Leave it", None])
@pytest.mark.parametrize("kind", ["run", "effect"])
def test_a_stuck_command_that_is_rejected_is_not_tried_again(shop, kind, reason):
    writers(shop, "writer")
    after = {"id": "after", "run": noting(shop, "after")}
    workflow(shop, {"id": "draft", "agent": "writer"}, failing(shop, kind), after)
    stuck = shop.run("w")
    assert stuck.item["kind"] == "stuck"
    failed = reject(shop, stuck, reason)
    assert (notes(shop), roles(shop)) == (["tried"], ["writer"])
    assert (failed.code, failed.state, failed.waiting) == (1, "failed", [])
    assert reason is None or reason in failed.reason


@pytest.mark.parametrize("kind", ["run", "effect"])
def test_a_stuck_command_of_a_task_that_is_rejected_fails_that_task(shop, kind):
    each = [{"id": "code", "agent": "developer"}, failing(shop, kind) | {"if": "task.id == 'a'"}]
    workflow(shop, {"id": "build", "tasks": [{"id": "a"}, {"id": "b"}], "each": each})
    failed = reject(shop, shop.run("w"), "Leave it")
    assert (notes(shop), failed.states) == (["tried"], {"a": "failed", "b": "done"})
    assert "Leave it" in failed.task("a")["reason"] and "a.txt" not in shop.files(failed.branch)


@pytest.mark.parametrize("kind", ["run", "effect"])
def test_a_stuck_command_that_is_answered_is_tried_again(shop, kind):
    workflow(shop, failing(shop, kind))
    shop.says("answer", shop.run("w").run, "Again")
    assert (shop.resume().item["kind"], notes(shop)) == ("stuck", ["tried", "tried"])


@pytest.mark.parametrize(
    ("kind", "move"),
    [
        ("question", {"result": {"status": "blocked", "question": "Which currency?"}}),
        ("stuck", {"write": {"broken": ""}}),
    ],
)
def test_a_roles_own_item_that_is_rejected_with_a_reason_goes_back_to_that_role(shop, kind, move):
    shop.settings(limits={"fix_rounds": 0})
    shop.tasks(a=[])
    shop.script("developer", a=[move, {"sh": "rm -f broken; touch a.txt"}])
    waiting = shop.run()
    assert waiting.item["kind"] == kind
    assert reject(shop, waiting, "Think again").states == {"a": "done"}
    assert "Think again" in shop.calls()[1]["prompt"]


def test_a_revised_plan_builds_its_new_and_changed_tasks(shop):
    same = {"id": "same", "title": "Same"}
    first = [same, {"id": "title", "title": "Old title"}, {"id": "body", "title": "Body", "body": "Old"}]
    first += [{"id": "criteria", "title": "Criteria", "criteria": ["Old"]}]
    second = [same, first[1] | {"title": "New title"}, first[2] | {"body": "New"}]
    second += [
        first[3] | {"criteria": ["New"]},
        {"id": "new", "title": "New", "depends_on": ["same", "body"]},
    ]
    plans(shop, first, second)
    workflow(shop, *PLANNED, ASK)
    asked = shop.run("w")
    again = reject(shop, asked, "More")
    assert "More" in shop.calls("planner")[1]["prompt"]
    built = [call["task"] for call in shop.calls("developer")][4:]
    assert sorted(built) == ["body-2", "criteria-2", "new", "title-2"]
    assert again.item["id"] != asked.item["id"] and shop.resume().item == again.item

    done = approve(shop, again)
    assert (done.state, len(done.states), set(done.states.values())) == ("done", 8, {"done"})
    assert len(shop.calls("developer")) == 8
    later = shop.landed(done)[4:]
    assert sorted(later) == ["Body", "Criteria", "New", "New title"]
    assert later.index("Body") < later.index("New")


def test_a_plan_that_is_revised_twice_builds_each_task_once(shop):
    a, b, c = ({"id": name, "title": f"Build {name}"} for name in "abc")
    changed = a | {"body": "Changed"}
    plans(shop, [a], [changed, b], [changed, b, c])
    workflow(shop, *PLANNED, ASK)
    done = approve(shop, reject(shop, reject(shop, shop.run("w"), "More"), "Still more"))
    assert sorted(call["task"] for call in shop.calls("developer")) == ["a", "a-2", "b", "c"]
    assert done.state == "done"


def test_a_plan_that_comes_back_unchanged_gives_the_reason_to_a_developer(shop):
    plans(shop, [{"id": "a"}])
    workflow(shop, *PLANNED, ASK)
    again = reject(shop, shop.run("w"), "Make it blue")
    assert again.states == {"a": "done", "build-rework": "done"}
    assert "Make it blue" in shop.calls("developer", "build-rework")[0]["prompt"]


def test_a_rejected_document_is_rewritten_and_the_tasks_after_it_stay_as_they_are(shop):
    writers(shop, "writer")
    workflow(shop, {"id": "notes", "agent": "writer"}, BUILD, ASK | {"approve": "{{ steps.notes.text }}"})
    again = reject(shop, shop.run("w"), "Shorter")
    assert (again.item["text"], again.states) == ("writer 2", {"a": "done"})
    assert roles(shop) == ["writer", "developer", "writer"]


@pytest.mark.parametrize("asking", [ASK, {"id": "ask", "effect": "true"}], ids=["approve", "effect"])
def test_rejected_tasks_get_one_more_task_that_takes_the_same_steps(shop, asking):
    shop.settings(review=["code-reviewer"])
    workflow(shop, BUILD, asking)
    asked = shop.run("w")
    again = reject(shop, asked, "Make it {{ blue }}")
    assert (again.state, again.states) == ("waiting", {"a": "done", "build-rework": "done"})
    rework = shop.calls(task="build-rework")
    assert [call["role"] for call in rework] == ["developer", "code-reviewer"]
    assert "Make it {{ blue }}" in rework[0]["prompt"]
    assert again.item["id"] != asked.item["id"] and shop.resume().item == again.item

    done = approve(shop, reject(shop, again, "Make it green"))
    assert (done.state, len(shop.landed(done)), len(shop.calls("developer"))) == ("done", 3, 3)
    assert "Make it green" in shop.calls("developer")[2]["prompt"]


def test_a_rejected_list_of_task_files_gets_one_more_task(shop):
    shop.tasks(a=[])
    workflow(shop, {"id": "build", "tasks": "{{ input }}"}, ASK)
    again = reject(shop, shop.run("w", "tasks"), "Make it blue")
    assert (again.state, again.states) == ("waiting", {"a": "done", "build-rework": "done"})


def test_a_rejected_subworkflow_that_builds_tasks_gives_the_reason_to_a_developer(shop):
    workflow(shop, {"id": "change", "workflow": "fix"}, ASK)
    again = reject(shop, shop.run("w", "Paint it"), "Make it blue")
    assert [call["task"] for call in shop.calls()] == ["fix", "build-rework"]
    assert "Make it blue" in shop.calls()[1]["prompt"]
    assert {"fix.txt", "build-rework.txt"} <= set(shop.files(approve(shop, again).branch))


NO_AUTHOR = {
    "approve": [{"id": "look", "run": "true"}, ASK],
    "effect": [{"id": "look", "run": "true"}, {"id": "send", "effect": "true"}],
    "author left out": [{"id": "draft", "if": "false", "agent": "writer"}, ASK],
    "author comes later": [ASK, {"id": "draft", "agent": "writer"}],
    "author outside the task": [
        {"id": "draft", "agent": "writer"},
        BUILD | {"each": [ASK, {"id": "code", "agent": "developer"}]},
    ],
}


@pytest.mark.parametrize("case", [*NO_AUTHOR, "manual start"])
def test_where_nobody_can_take_a_reason_only_a_bare_rejection_is_accepted(shop, case):
    writers(shop, "writer")
    if case == "manual start":
        workflow(shop, {"id": "look", "run": "true"}, autonomy="manual")
    else:
        workflow(shop, *NO_AUTHOR[case])
    waiting = shop.run("w")
    calls = shop.calls()
    shop.says("reject", waiting.run, "--reason", "Not like this", code=2)
    assert "--reason" not in shop.says("status")
    assert shop.resume().item == waiting.item
    assert (reject(shop, waiting).state, shop.calls()) == ("failed", calls)


def test_a_reason_goes_to_the_step_that_is_shown_and_all_steps_from_there_run_again(shop):
    writers(shop, "first", "second", "third")
    workflow(
        shop,
        *({"id": name, "agent": name} for name in ("first", "second", "third")),
        {"id": "look", "run": noting(shop, "looked")},
        ASK | {"approve": "{{ steps.second.text }}"},
    )
    assert reject(shop, shop.run("w"), "Shorter").item["text"] == "second 2"
    assert (roles(shop)[3:], notes(shop)) == (["second", "third"], ["looked", "looked"])
    assert "Shorter" in shop.calls("second")[1]["prompt"]


def test_a_reason_passes_over_a_step_that_was_left_out(shop):
    writers(shop, "first", "second")
    workflow(shop, {"id": "first", "agent": "first"}, {"id": "second", "if": "false", "agent": "second"}, ASK)
    assert reject(shop, shop.run("w"), "Shorter").item["kind"] == "approval"
    assert roles(shop) == ["first", "first"] and "Shorter" in shop.calls()[1]["prompt"]


def test_a_manual_start_that_is_rejected_with_a_reason_goes_back_and_does_not_start(shop):
    writers(shop, "writer")
    send = {"id": "send", "run": noting(shop, "sent")}
    workflow(shop, {"id": "draft", "agent": "writer"}, send, autonomy="manual")
    again = reject(shop, approve(shop, shop.run("w")), "Shorter")
    assert "Start the step draft?" in again.item["text"]
    again = approve(shop, again)
    assert "Start the step send?" in again.item["text"] and "Shorter" in shop.calls()[1]["prompt"]
    assert notes(shop) == []


ASKS_INSIDE = {
    "arm": {"id": "outer", "parallel": [ASK, {"id": "look", "run": "true"}]},
    "for_each": {"id": "outer", "for_each": ["x"], "steps": [ASK]},
    "subworkflow": {"id": "outer", "workflow": "inner"},
}


@pytest.mark.parametrize("place", ASKS_INSIDE)
def test_a_reason_from_a_nested_approval_goes_to_the_author_in_the_enclosing_list(shop, place):
    writers(shop, "writer")
    workflow(shop, ASK, name="inner")
    workflow(shop, {"id": "draft", "agent": "writer"}, ASKS_INSIDE[place])
    asked = shop.run("w")
    again = reject(shop, asked, "Shorter")
    assert (again.state, roles(shop)) == ("waiting", ["writer", "writer"])
    assert "Shorter" in shop.calls()[1]["prompt"] and again.item["id"] != asked.item["id"]
    assert (approve(shop, again).state, len(shop.calls())) == ("done", 2)


def test_a_reason_stays_inside_a_subworkflow_that_has_an_author(shop):
    writers(shop, "outer", "inner")
    workflow(shop, {"id": "draft", "agent": "inner"}, ASK, name="inner")
    workflow(shop, {"id": "draft", "agent": "outer"}, ASKS_INSIDE["subworkflow"])
    reject(shop, shop.run("w"), "Shorter")
    assert roles(shop) == ["outer", "inner", "inner"]


@pytest.mark.parametrize(
    "holder",
    [
        {"parallel": [{"id": "draft", "agent": "writer"}, {"id": "look", "run": "true"}]},
        {"for_each": ["x"], "steps": [{"id": "draft", "agent": "writer"}]},
        {"for_each": ["x"], "at_once": 2, "steps": [{"id": "draft", "agent": "writer"}]},
    ],
    ids=["parallel", "for_each", "for_each at once"],
)
def test_a_reason_reaches_an_author_inside_an_earlier_step(shop, holder):
    writers(shop, "writer")
    workflow(shop, {"id": "holder", **holder}, ASK)
    again = reject(shop, shop.run("w"), "Shorter")
    assert (again.state, roles(shop)) == ("waiting", ["writer", "writer"])
    assert "Shorter" in shop.calls()[1]["prompt"]


def test_a_plan_that_is_built_is_no_longer_offered_for_editing(shop):
    workflow(shop, *PLANNED, ASK | {"approve": "{{ steps.plan.text }}"})
    plans(shop, [{"id": "a"}])
    assert "no document to edit" in shop.says("approve", shop.run("w").run, "--edit", code=2)


def test_a_skipped_step_does_not_let_the_work_that_a_person_rejected_in_it_land(shop):
    last = {"id": "last", "agent": "developer", "check_first": True, "until": [{"approve": "Land it?"}]}
    workflow(shop, BUILD | {"each": [{"id": "code", "agent": "developer"}, last | {"on_failure": "skip"}]})
    shop.script("developer", a=[{"write": {"a.txt": "a"}}, {"exit": 1, "raw": None}])
    run = reject(shop, shop.run("w"), "Not this")
    assert (run.item["kind"], shop.landed(run)) == ("stuck", [])


@pytest.mark.parametrize("shown", ["steps.draft['text']", "steps['draft'].text", "steps.draft | string"])
@pytest.mark.parametrize("in_arm", [False, True])
def test_a_rejection_finds_the_shown_step_however_it_is_written(shop, shown, in_arm):
    draft, other = ({"id": name, "agent": name} for name in ("draft", "draft_2"))
    writers(shop, "draft", "draft_2")
    steps = [other, {"id": "both", "parallel": [draft]}] if in_arm else [draft, other]
    workflow(shop, *steps, ASK | {"approve": f"{{{{ {shown} }}}}"})
    reject(shop, shop.run("w"), "Say it again")
    assert "Say it again" in shop.calls("draft")[1]["prompt"]
    assert len(shop.calls("draft_2")) == (1 if in_arm else 2)


def test_one_rejection_becomes_one_task_however_many_lists_came_before(shop):
    lists = {"id": "lists", "for_each": ["x", "y"], "steps": [{"id": "b", "tasks": [{"id": "{{ item }}"}]}]}
    workflow(shop, lists, ASK)
    run = shop.run("w")
    for more in (["b-rework"], ["b-rework", "b-rework-2"]):
        run = reject(shop, run, "Fix the typo")
        assert run.states == dict.fromkeys(["x", "y", *more], "done")


def test_a_blank_reason_fails_nothing(shop):
    workflow(shop, BUILD, ASK)
    run = shop.run("w")
    assert "empty" in shop.says("reject", run.run, "--reason", " ", code=2)
    assert shop.status().item == run.item
