"""Work that is mended as it lands passes again what the task's code had passed."""

import pytest
from own_workflows import workflow

CODE = {"id": "code", "agent": "developer"}
REVIEWED = CODE | {"until": ["reviews"]}
ASK = {"id": "ask", "approve": "Good?"}
REVISE = {"result": {"verdict": "revise", "findings": [{"severity": "major", "message": "Sort the list"}]}}


def overtaken(shop, *each, role="developer", clash="conflict", **settings):
    """Task `a` starts first and waits, so `b` lands ahead of it. Gives the run after `a` has gone on."""
    gate = {"name": "check", "run": "! test -e a.txt -a -e b.txt -a ! -e mended.txt"}
    shop.settings(**{"review": ["code-reviewer"], "parallel": 1, "gates": [gate]} | settings)
    workflow(shop, {"id": "build", "tasks": [{"id": "a"}, {"id": "b"}], "each": each})
    files = {"a": "list.txt", "b": "list.txt"} if clash == "conflict" else {"a": "a.txt", "b": "b.txt"}
    asks = {"write": {files["a"]: "a\n"}, "result": {"status": "blocked", "question": "Go on?"}}
    mends = [{"write": {files["a"]: "a\nb\n", "mended.txt": f"mend {number}\n"}} for number in (1, 2)]
    shop.script("developer", a=mends)
    shop.script(role, a=[asks, {}, *mends], b=[{"write": {files["b"]: "b\n"}}])
    run = shop.run("w")
    while run.states["b"] == "waiting":
        shop.says("approve", run.run, "b")
        run = shop.resume()
    shop.says("answer", run.run, "a", "Yes")
    return shop.resume()


NESTED = {
    "plain": REVIEWED,
    "subworkflow": {"id": "dev", "workflow": "dev"},
    "for_each": {"id": "loop", "for_each": ["x"], "steps": [REVIEWED]},
    "parallel": {"id": "both", "parallel": [REVIEWED, {"id": "look", "run": "true"}]},
    "subworkflow in for_each": {"id": "loop", "for_each": ["x"], "steps": [{"id": "dev", "workflow": "dev"}]},
}


@pytest.mark.parametrize(
    ("nesting", "clash"), [*((each, "conflict") for each in NESTED), ("subworkflow", "red merge")]
)
def test_a_mend_is_reviewed_wherever_the_reviews_stand(shop, nesting, clash):
    workflow(shop, REVIEWED, name="dev")
    shop.script("code-reviewer", a=[{}, REVISE, {}])
    done = overtaken(shop, NESTED[nesting], clash=clash)
    assert done.states == {"a": "done", "b": "done"}, done
    reviews = [call["prompt"] for call in shop.calls("code-reviewer", "a")]
    assert len(reviews) == 3 and "+mend 1" in reviews[1] and "+mend 2" in reviews[2]
    assert shop.read(done.branch, "mended.txt") == "mend 2"


def test_a_mend_passes_a_nested_check_with_the_names_that_it_had(shop):
    log = shop.stage / "checked"
    check = {"run": ["sh", "-c", f'echo "$0 $(cat mended.txt)" >> {log}', "{{ task.id }} {{ item }}"]}
    inner = {"id": "loop", "for_each": ["x", "y"], "steps": [CODE | {"until": [check]}]}
    done = overtaken(shop, inner)
    assert done.states == {"a": "done", "b": "done"}, done
    assert shop.read(done.branch, "mended.txt") == "mend 2"
    assert {"a x mend 2", "a y mend 2"} <= set(log.read_text().splitlines())


def test_a_mend_passes_the_checks_of_a_role_with_a_writes_list(shop):
    shop.write({".ai/agents/lister.md": "---\nwrites: ['*.txt']\n---\nKeep the list."})
    done = overtaken(shop, REVIEWED | {"agent": "lister"}, role="lister")
    assert done.states == {"a": "done", "b": "done"}, done
    assert "+mend 1" in shop.calls("code-reviewer", "a")[-1]["prompt"]


APPROVED = {
    "check in a subworkflow": (
        [{"id": "dev", "workflow": "dev"}],
        [CODE | {"until": [{"approve": "Good?"}]}],
    ),
    "step in a subworkflow": ([{"id": "dev", "workflow": "dev"}], [CODE, ASK]),
    "step before the last": ([CODE, ASK, {"id": "look", "run": "true"}], [CODE]),
}


@pytest.mark.parametrize("place", APPROVED)
def test_a_mend_of_approved_work_is_shown_to_a_person_before_it_lands(shop, place):
    each, dev = APPROVED[place]
    workflow(shop, *dev, name="dev")
    shop.says("approve", overtaken(shop, *each).run, "a")
    mended = shop.resume()
    assert mended.states == {"a": "waiting", "b": "done"}
    assert mended.item["kind"] == "approval" and "+mend 1" in shop.says("diff", mended.run, "a")
    shop.says("approve", mended.run, "a")
    assert shop.read(shop.resume().branch, "mended.txt") == "mend 1"


def test_a_mend_need_not_make_the_tests_fail_again(shop):
    gate = {"name": "test", "run": "test ! -e test_a.sh || sh test_a.sh"}
    shop.script("test-developer", a=[{"write": {"test_a.sh": "test -e list.txt && grep -q a list.txt"}}])
    tests = {"id": "tests", "if": "task.id == 'a'", "agent": "test-developer", "until": ["red"]}
    done = overtaken(shop, {"id": "loop", "for_each": ["x"], "steps": [tests, REVIEWED]}, gates=[gate])
    assert done.states == {"a": "done", "b": "done"}, done
    assert shop.read(done.branch, "mended.txt") == "mend 1"


def test_a_later_step_is_not_held_to_the_checks_of_an_earlier_one(shop):
    shop.settings(review=["code-reviewer"])
    shop.script("documenter", a=[{"write": {"a.md": "About a\n"}}])
    each = [REVIEWED, {"id": "docs", "agent": "documenter"}]
    workflow(shop, {"id": "build", "tasks": [{"id": "a"}], "each": each})
    assert shop.run("w").state == "done"
    assert [call["role"] for call in shop.calls()] == ["developer", "code-reviewer", "documenter"]


def test_a_mend_passes_the_commands_that_followed_the_code_but_not_those_before_it(shop):
    before, after = {"id": "before", "run": "test ! -e a.txt"}, {"id": "after", "run": "test ! -e bad"}
    workflow(shop, {"id": "build", "tasks": [{"id": "a"}], "each": [before, CODE, after]})
    moves = [{"write": {"a.txt": "", "broken": ""}}, {"sh": "mv broken bad"}, {"sh": "mv bad good"}]
    shop.script("developer", a=moves)
    run = shop.run("w")
    assert run.state == "done" and "good" in shop.files(run.branch)
    assert "after-check failed" in shop.calls()[2]["prompt"]


def test_a_mend_passes_the_checks_of_a_role_with_a_contract_of_its_own(shop):
    coder = '---\ncontract: mine\nwrites: ["**"]\n---\nWrite code.'
    shop.write({".ai/agents/coder.md": coder, ".ai/contracts/mine.json": '{"type": "object"}'})
    shop.settings(review=["code-reviewer"])
    workflow(shop, {"id": "t", "tasks": [{"id": "a"}, {"id": "b"}], "each": [REVIEWED | {"agent": "coder"}]})
    shop.script("coder", **{id_: [{"write": {"list.txt": f"{id_}\n"}}] for id_ in "ab"})
    shop.script("developer", {"*": [{"write": {"list.txt": "mended\n"}}]})
    assert shop.run("w").state == "done"
    assert "+mended" in shop.calls("code-reviewer")[-1]["prompt"]
