"""Workflows as a user would write them."""

import pytest

WRITER = "---\ncontract: document\n---\nYou write short digests.\n"
DIGEST = """
steps:
  - id: draft
    agent: writer
    prompt: "Write about {{ input }}"
  - id: sign_off
    approve: "{{ steps.draft.text }}"
  - id: count
    run: [sh, -c, 'cat; echo "$0"', "{{ input }}"]
    stdin: "{{ steps.draft.text }}"
  - id: show
    approve: "{{ steps.count.output }}"
"""


def drafts(*texts):
    return {"": [{"result": {"text": text}} for text in texts]}


def test_a_rejection_with_a_reason_goes_back_to_the_author_and_text_stays_text(shop):
    shop.write({".ai/agents/writer.md": WRITER, ".ai/workflows/digest.yaml": DIGEST})
    shop.script("writer", drafts("First", "Second {{ 7 * 7 }} "))
    first = shop.run("digest", "tea; $(exit 1)")
    assert (first.code, first.item["kind"], first.item["text"]) == (3, "approval", "First")
    shop.says("reject", first.run, "--reason", "Too short")
    second = shop.resume()
    assert second.item["id"] != first.item["id"]
    assert "Too short" in shop.calls()[1]["prompt"] and "Write about tea" in shop.calls()[1]["prompt"]
    assert "already decided" in shop.says("approve", first.run, first.item["id"], code=2)
    shop.says("approve", first.run)
    assert shop.resume().item["text"].strip() == "Second {{ 7 * 7 }} tea; $(exit 1)"
    shop.says("reject", first.run)
    ended = shop.resume()
    assert (ended.code, ended.state, len(shop.calls())) == (1, "failed", 2)


def test_a_red_run_step_fails_the_run_and_other_text_starts_a_new_one(shop):
    shop.write({".ai/workflows/look.yaml": 'steps: [{id: look, run: [test, -e, "{{ input }}"]}]'})
    failed, passed = shop.run("look", "missing"), shop.run("look", "README.md")
    assert (failed.code, passed.code) == (1, 0)
    assert failed.run != passed.run
    assert shop.resume(failed.run).state == "failed"


@pytest.mark.slow
def test_the_steps_of_a_task_share_a_tree_and_a_check_may_name_its_mender(shop):
    flow = """
steps:
  - id: build
    tasks: "{{ input }}"
    each:
      - {id: code, agent: developer, until: [{gate: check, mend: fixer}]}
      - {id: seen, run: [test, -e, "{{ task.id }}.txt"]}
      - {id: docs, agent: documenter}
"""
    shop.write(
        {".ai/workflows/two.yaml": flow, ".ai/agents/fixer.md": "Fix.", ".ai/agents/documenter.md": "Write."}
    )
    shop.tasks(a=[])
    shop.script("developer", a=[{"write": {"a.txt": "", "broken": ""}}])
    shop.script("fixer", a=[{"sh": "rm broken"}])
    shop.script("documenter", a=[{"write": {"a.md": ""}}])
    run = shop.run("two", "tasks")
    assert [call["role"] for call in shop.calls()] == ["developer", "fixer", "documenter"]
    assert shop.git("diff", "--name-only", "HEAD", run.branch).split() == ["a.md", "a.txt", "tasks/a.md"]


@pytest.mark.parametrize(
    "steps",
    ["[{id: code, agent: developer}]", "[{id: t, tasks: [{id: a}], each: [{id: code, agent: developer}]}]"],
)
def test_no_workflow_can_go_round_the_proof(shop, steps):
    shop.write({".ai/workflows/bare.yaml": f"steps: {steps}"})
    shop.script("developer", {"*": [{"write": {"broken": ""}}]})
    run = shop.run("bare", "--yes")
    assert (run.code, run.item["kind"], shop.landed(run)) == (3, "stuck", [])


@pytest.mark.slow
def test_a_plan_gives_tasks(shop):
    flow = 'steps: [{id: plan, agent: planner}, {id: build, tasks: "{{ steps.plan.tasks }}"}]'
    shop.write(
        {".ai/workflows/planned.yaml": flow, ".ai/agents/planner.md": "---\ncontract: plan\n---\nPlan."}
    )
    tasks = [{"id": "b/2", "title": "Second", "depends_on": ["a 1"]}, {"id": "a 1", "title": "First"}]
    shop.script("planner", {"": [{"result": {"tasks": tasks}}]})
    assert shop.landed(shop.run("planned")) == ["First", "Second"]
