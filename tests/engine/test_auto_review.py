"""`review: auto`: reviews and closing steps in proportion to the change."""

import os

import pytest
from moves import FINDING, counts, feature_crew

LARGE = {"write": {"large.txt": "line\n" * 201}}
DOCS = {"": [{"write": {"README.md": "A shop that counts\n"}}]}
BOTH = {"code-reviewer": 1, "spec-reviewer": 1}


@pytest.fixture(autouse=True)
def auto(shop):
    shop.settings(review="auto")


def plans(shop, ids):
    feature_crew(shop)
    tasks = [{"id": id_, "title": f"Build {id_}", "covers": [1, 2]} for id_ in ids]
    shop.script("planner", {"": [{"result": {"tasks": tasks}}]})
    shop.script("documenter", DOCS)


@pytest.mark.quick
def test_a_fix_takes_two_calls(shop):
    assert shop.run("fix", "Greet").code == 0
    assert counts(shop) == {"developer": 1, "change-reviewer": 1}


def test_a_feature_of_three_small_tasks_takes_twelve_calls_and_its_docs_are_reviewed(shop):
    plans(shop, "abc")
    run = shop.run("feature", "A shop", "--yes")
    assert (run.code, len(shop.calls())) == (0, 12), run
    assert [call["role"] for call in shop.calls()][-2:] == ["documenter", "branch-reviewer"]
    assert "+A shop that counts" in shop.calls("branch-reviewer")[0]["prompt"]


def test_a_docs_workflow_of_the_users_own_is_not_passed_over(shop):
    plans(shop, "ab")
    shop.write({".ai/workflows/docs.yaml": "steps: [{id: docs, agent: documenter, prompt: In verse.}]"})
    assert shop.run("feature", "A shop", "--yes").code == 0
    assert ["In verse." in call["prompt"] for call in shop.calls("documenter")] == [True]


def test_a_feature_of_one_task_gets_no_branch_review(shop):
    plans(shop, "a")
    assert shop.run("feature", "A shop", "--yes").code == 0
    assert [call["role"] for call in shop.calls()][-3:] == ["change-reviewer", "documenter", "doc-reviewer"]


def test_the_knowledge_keeper_is_called_once_work_was_sent_back_twice(shop):
    plans(shop, "ab")
    shop.script("change-reviewer", {"*": [FINDING, {}]})
    assert shop.run("feature", "A shop", "--yes").code == 0
    assert counts(shop)["knowledge-keeper"] == 1


def test_a_feature_without_auto_takes_sixteen_calls(shop):
    plans(shop, "abc")
    shop.script("documenter", {"": [{"result": {"status": "done"}}]})
    shop.settings(review=["code-reviewer", "spec-reviewer"])
    assert shop.run("feature", "A shop", "--yes").code == 0
    assert len(shop.calls()) == 16 and "change-reviewer" not in counts(shop)


def test_large_and_senior_changes_get_both_reviewers(shop):
    shop.tasks(large=[], edge=[], senior={"tier": "senior"})
    shop.script("developer", large=[LARGE], edge=[{"write": {"edge.txt": "line\n" * 200}}])
    assert shop.run().code == 0
    assert counts(shop, "large") == counts(shop, "senior") == {"developer": 1, **BOTH}
    assert counts(shop, "edge") == {"developer": 1, "change-reviewer": 1}


def test_a_critical_task_gets_both_reviewers_and_a_person(shop):
    shop.tasks(a={"tier": "critical", "verify": "test -e a.txt"})
    shop.says("approve", shop.run("tasks", "tasks", "--yes").run)
    run = shop.resume()
    assert (run.item["kind"], run.item["text"][:6], shop.landed(run)) == ("approval", "Land a", []), run
    assert counts(shop) == {"developer": 1, **BOTH}


def test_auto_can_be_listed_with_other_reviewers(shop):
    shop.write({".ai/agents/security.md": "Look for harm."})
    shop.settings(review=["auto", "security"])
    assert shop.run("fix", "Greet").code == 0
    assert counts(shop) == {"developer": 1, "change-reviewer": 1, "security": 1}


def reworked(shop, *moves):
    first = {"write": {"first.txt": "the first draft\n" * 20}}
    shop.script("developer", fix=[first, *moves])
    for reviewer in ("change-reviewer", "code-reviewer"):
        shop.script(reviewer, fix=[FINDING, {}])
    return shop.run("fix", "Greet")


def test_after_rework_the_reviewer_sees_its_findings_and_what_changed_since(shop):
    shop.script(
        "developer", fix=[{"write": {"first.txt": "the first draft\n" * 20}}, {"write": {"m": "mend\n"}}]
    )
    whole = {"sh": f"cp .git/crewline/change.diff {shop.stage}"}
    shop.script("change-reviewer", fix=[FINDING, whole])
    assert shop.run("fix", "Greet").code == 0
    prompt = shop.calls("change-reviewer")[1]["prompt"]
    assert "major: More" in prompt and "+mend" in prompt and "the first draft" not in prompt
    assert "the first draft" in (shop.stage / "change.diff").read_text()


def test_what_landed_meanwhile_is_no_part_of_the_rework(shop):
    shop.tasks(a=[], b=[])
    landed = f"until git -C {shop.root} log --branches --format=%s | grep -q 'Build b'; do sleep .05; done"
    first = {"write": {"first.txt": "the first draft\n" * 20}}
    seen = f"until test -e {shop.stage}/reviewed; do sleep .05; done"
    shop.script(
        "developer", a=[first, {"write": {"m": "mend\n"}, "sh": landed}], b=[{"sh": f"{seen}; echo b >b.txt"}]
    )
    shop.script("change-reviewer", a=[FINDING | {"sh": f"touch {shop.stage}/reviewed"}, {}])
    assert shop.run().code == 0
    prompt = shop.calls("change-reviewer", "a")[1]["prompt"]
    assert "+mend" in prompt and "b.txt" not in prompt and "the first draft" not in prompt


def test_a_change_that_grows_gets_both_reviewers_who_see_all_of_it(shop):
    assert reworked(shop, LARGE, {"sh": "rm large.txt"}).code == 0
    assert counts(shop) == {"developer": 3, "change-reviewer": 1, "code-reviewer": 2, "spec-reviewer": 2}
    assert "the first draft" in shop.calls("spec-reviewer")[0]["prompt"]


def test_without_auto_a_reviewer_sees_the_whole_change_again(shop):
    shop.settings(review=["code-reviewer"])
    assert reworked(shop, {"write": {"m": "mend\n"}}).code == 0
    assert "the first draft" in shop.calls("code-reviewer")[1]["prompt"]


def test_the_prompts_of_two_tasks_differ_only_at_their_end(shop):
    plans(shop, "ab")
    assert shop.run("feature", "A shop", "--yes").code == 0
    for role in ("developer", "change-reviewer"):
        shared = os.path.commonprefix([call["prompt"] for call in shop.calls(role)])  # noqa: RUF071
        assert "# Your result" in shared and "1. It sells" in shared and shared.endswith("# Task ")
