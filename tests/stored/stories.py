"""Each story leaves a run killed or waiting. `make.py` stores it under the story's name."""

import json
import sys

from fake_github import check_run
from harness import until
from stored.fixture import events, settle

STORIES = {}
SPEC = "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n"
PLAN = [
    {"id": "a", "title": "Build a", "covers": [1]},
    {"id": "b", "title": "Build b", "covers": [2], "depends_on": ["a"]},
]
REVIEW = ["code-reviewer"]
REVISE = {"result": {"verdict": "revise", "findings": [{"severity": "major", "message": "Say more"}]}}
BLOCKED = {"write": {"half.txt": "half\n"}, "result": {"status": "blocked", "question": "Which colour?"}}
# The file tells which call wrote it, so a repeated or missing call changes the final tree.
WORK = {
    "sh": 'rm -f broken; echo "call $CREWLINE_ATTEMPT" >> "$CREWLINE_TASK.txt"',
    "result": {"status": "done", "summary": "Built.", "cost_usd": 0.25},
}


def story(function):
    STORIES[function.__name__.replace("_", "-")] = function
    return function


def hold(shop, name):
    """A command that stays until `release`. In a restored run it ends at once."""
    (shop.stage / f"hold-{name}").touch()
    return f'touch "$STAGE/at-{name}"; while [ -e "$STAGE/hold-{name}" ]; do sleep 0.05; done'


def reach(shop, name):
    until((shop.stage / f"at-{name}").exists)


def release(shop, name):
    (shop.stage / f"hold-{name}").unlink()


def finished(shop, key):
    until(lambda: any(key in event["key"] for event in events(shop, "step_finished")))


def says(shop, role, *results):
    shop.script(role, {"*": [{"result": each} for each in results]})


def tasks(shop, **front_matter):
    """The settings stay out of git, since they hold paths."""
    shop.script("developer", {"*": [WORK]})
    shop.tasks(**front_matter)


def crew(shop, plan=PLAN):
    """For the workflows that start from an idea."""
    ask = {"status": "ask", "question": "For whom?", "recommendation": "For clerks"}
    says(shop, "interviewer", ask, {"status": "done", "summary": "Clear."})
    says(shop, "spec-writer", {"text": SPEC}, {"text": SPEC + "\nIt is for clerks.\n"})
    says(shop, "planner", {"tasks": plan})
    says(shop, "knowledge-keeper", {"status": "done"})
    shop.script("documenter", {"*": [{"write": {"docs/shop.md": "# The shop\n"}}]})
    shop.script("developer", {"*": [WORK]})


def go_to(shop, run, words):
    """Says yes until an item with these words waits."""
    while words not in run.item["text"]:
        run = settle(shop, run)
    return run


def reject(shop, run, reason):
    shop.says("reject", run.run, run.item["id"], "--reason", reason)
    return shop.resume()


def edit(shop, run, old, new):
    script = f"f = Path(sys.argv[1]); f.write_text(f.read_text().replace({old!r}, {new!r}))"
    (shop.stage / "edit.py").write_text(f"import sys; from pathlib import Path; {script}")
    shop.env["EDITOR"] = f"{sys.executable} {shop.stage / 'edit.py'}"
    shop.says("approve", run.run, "--edit")
    return shop.resume()


@story
def tasks_killed_in_an_agent_call(shop):
    shop.settings(review=REVIEW)
    tasks(shop, a=[], b=["a"], c=["b"])
    shop.script(
        "developer",
        {"*": [WORK], "b": [{"write": {"broken": ""}}, WORK | {"sh": hold(shop, "b") + "; " + WORK["sh"]}]},
    )
    with shop.killed("run", "tasks", "tasks"):
        reach(shop, "b")


@story
def tasks_killed_in_a_review(shop):
    shop.settings(review=[*REVIEW, "spec-reviewer"])
    tasks(shop, a=[], b=["a"])
    shop.script("spec-reviewer", a=[REVISE, {"sh": hold(shop, "review")}])
    with shop.killed("run", "tasks", "tasks"):
        reach(shop, "review")
        finished(shop, "code-reviewer#2")


@story
def tasks_killed_in_a_gate_run(shop):
    shop.settings(gates=[{"name": "test", "run": f"test ! -e b.txt || {{ {hold(shop, 'gate')}; }}"}])
    tasks(shop, a=[], b=["a"], c=["b"])
    with shop.killed("run", "tasks", "tasks"):
        reach(shop, "gate")


@story
def tasks_killed_in_a_mend_after_a_conflict(shop):
    shop.settings(review=REVIEW)
    tasks(shop, a=[], b=[])
    mends = [{"write": {"list.txt": "b\na\n"}}, {"write": {"list.txt": "a\nb\n"}, "sh": hold(shop, "mend")}]
    first = {"write": {"list.txt": "a\n"}, "sh": hold(shop, "a")}
    shop.script("developer", a=[first], b=[{"write": {"list.txt": "b\n"}}, *mends])
    shop.script("code-reviewer", b=[{"sh": hold(shop, "review")}, REVISE, {}])
    with shop.killed("run", "tasks", "tasks"):
        reach(shop, "review")
        release(shop, "a")
        until(lambda: events(shop, "task_ended"))
        release(shop, "review")
        reach(shop, "mend")


@story
def tasks_killed_with_a_full_merge_queue(shop):
    gate = {"name": "test", "run": f"test ! -e a.txt -o ! -e b.txt || {{ {hold(shop, 'gate')}; }}"}
    shop.settings(gates=[gate], review=REVIEW, parallel=5)
    tasks(shop, **{name: [] for name in "abcde"})
    shop.script("code-reviewer", {name: [{"sh": hold(shop, name)}] for name in "abcde"})
    with shop.killed("run", "tasks", "tasks"):
        for name in "abcde":
            reach(shop, name)
        release(shop, "a")
        until(lambda: events(shop, "task_ended"))
        release(shop, "b")
        reach(shop, "gate")
        for name in "cde":
            release(shop, name)
            finished(shop, f"build/{name}/_land/merge#1")


@story
def tasks_waiting_with_a_question_and_stuck_work(shop):
    shop.settings(limits={"fix_rounds": 1}, parallel=1)
    tasks(shop, a=[], b=[], c=["a", "b"], d=[])
    broken = [{"write": {"broken": text}} for text in "12"]
    shop.script("developer", {"*": [WORK], "a": [BLOCKED, BLOCKED, WORK], "b": [*broken, WORK]})
    shop.says("reject", shop.run().run, "a", "--reason", "Choose for yourself")
    shop.resume()


@story
def tasks_waiting_to_start_and_to_land(shop):
    shop.settings(review=REVIEW, parallel=1)
    tasks(shop, a={"mode": "hitl"}, b={"tier": "critical", "verify": "test -e b.txt"})
    run = shop.run().run
    shop.says("approve", run, "a")
    shop.resume()
    shop.says("reject", run, "a", "--reason", "Make it blue")
    shop.resume()


@story
def tasks_waiting_for_a_waiver(shop):
    shop.settings(review=REVIEW)
    tasks(shop, a=[], b=["a"])
    shop.script("developer", {"*": [WORK], "a": [{"write": {"a.txt": "a\n", "CLAUDE.md": "Be brief.\n"}}]})
    shop.run()


@story
def tasks_waiting_on_a_fault(shop):
    tasks(shop, a=[], b=["a"])
    not_installed = {"raw": None, "exit": 127}
    shop.script("developer", {"*": [WORK], "b": [not_installed]})
    shop.run()
    shop.script("developer", {"*": [WORK]})


@story
def tasks_waiting_on_the_budget(shop):
    shop.settings(limits={"budget_usd": 0.25}, parallel=1)
    tasks(shop, a=[], b=[], c=[])
    shop.run()
    shop.resume("--budget", "0.5")


@story
def feature_waiting_on_a_spec_that_was_rejected_once(shop):
    crew(shop)
    reject(shop, go_to(shop, shop.run("feature", "A shop"), "It sells"), "Say who it is for")


@story
def feature_waiting_on_a_plan_after_an_edit_of_the_spec(shop):
    crew(shop)
    edit(shop, go_to(shop, shop.run("feature", "A shop"), "It sells"), "sells", "sells tea")


@story
def feature_waiting_after_an_amendment(shop):
    crew(shop)
    says(shop, "planner", {"tasks": PLAN}, {"tasks": [PLAN[1] | {"body": "By weight."}]})
    shop.script("developer", {"*": [WORK], "b": [BLOCKED, WORK]})
    run = go_to(shop, shop.run("feature", "A shop"), "Which colour?")
    (shop.stage / "spec.md").write_text(SPEC.replace("counts", "weighs"))
    shop.says("amend", run.run, "--file", str(shop.stage / "spec.md"))
    go_to(shop, shop.resume(), "Which colour?")


@story
def feature_killed_in_the_review_of_the_branch(shop):
    shop.settings(gates=[{"name": "test", "run": "test ! -e test_a.sh || sh test_a.sh"}], review=REVIEW)
    crew(shop, [PLAN[0] | {"tdd": True}, PLAN[1]])
    shop.script("test-developer", a=[{"write": {"test_a.sh": "test -e a.txt\n"}}])
    shop.script("developer", {"*": [WORK], "": [{"write": {"glue.txt": "glue\n"}}]})
    shop.script("branch-reviewer", {"": [REVISE, {"sh": hold(shop, "review")}]})
    with shop.killed("run", "feature", "A shop", "--yes"):
        reach(shop, "review")


def staged_crew(shop, plan):
    lint = {"name": "lint", "run": "! grep -s -H untidy one.txt two.txt | grep ."}
    shop.settings(gates=[lint, {"name": "test", "run": "test ! -e broken"}])
    crew(shop, plan)
    says(shop, "dev-plan-writer", {"text": "# Code\n"}, {"text": "# Code\n\nIn two files.\n"})
    says(shop, "test-plan-writer", {"text": "# Tests\n"})
    shop.script(
        "developer", {"*": [WORK], "a": [{"write": dict.fromkeys(["one.txt", "two.txt"], "untidy\n")}]}
    )
    shop.script("style-fixer", a=[{"write": {name: "tidy\n"}} for name in ("one.txt", "two.txt")])
    shop.script("test-developer", {"*": [{"sh": 'echo true > "test_$CREWLINE_TASK.sh"'}]})
    shop.script("architect", {"*": [{"write": {"Doc/Architecture/dochub.yaml": "components: {}\n"}}]})


@story
def staged_waiting_on_code_after_a_rejected_and_an_edited_plan(shop):
    staged_crew(shop, [PLAN[0] | {"covers": [1, 2]}])
    run = reject(shop, go_to(shop, shop.run("staged", "A shop"), "# Code"), "Use two files")
    go_to(shop, edit(shop, go_to(shop, run, "# Tests"), "Tests", "Few tests"), "The code of a")


@story
def staged_killed_in_the_second_task(shop):
    staged_crew(shop, PLAN)
    shop.script(
        "documenter", {"*": [{"write": {"docs/shop.md": "# The shop\n"}}], "b": [{"sh": hold(shop, "docs")}]}
    )
    with shop.killed("run", "staged", "A shop", "--yes"):
        reach(shop, "docs")


@story
def prd_killed_in_the_wait_for_ci(shop, hub):
    crew(shop)
    polls = []

    def ci(commit):
        if "b.txt" not in hub.git("ls-tree", commit):
            return [check_run("test", "success")]
        polls.append(commit)
        return [check_run("test", None)]

    hub.ci = ci
    with shop.killed("run", "prd", "A shop", "--yes"):
        until(lambda: len(polls) > 1)


@story
def prd_waiting_with_a_question_after_red_ci(shop, hub):
    crew(shop)
    ready = ["prd-1", "ready-for-agent"]
    hub.add_issue("Reports", "People need reports.", ["prd", "prd-1"])
    hub.add_issue("Export", "Export them.", ready)
    hub.add_issue("Print", "Print them.\n\n## Blocked by\n- #2", ready)
    hub.ci = lambda commit: [
        check_run("test", "failure" if "3.txt" in hub.git("ls-tree", commit) else "success")
    ]
    shop.script("developer", {"*": [WORK], "3": [WORK, BLOCKED, WORK]})
    shop.run("prd", "#1")


@story
def effects_waiting_on_the_second_after_a_rejected_draft(shop):
    def effect(id_, **more):
        command = f'echo "{id_} $CREWLINE_KEY $(cat)" >> "$STAGE/effects"'
        return {"id": id_, "effect": command, "stdin": "{{ steps.draft.text }}", **more}

    steps = [
        {"id": "draft", "agent": "writer"},
        {"id": "sign_off", "approve": "{{ steps.draft.text }}"},
        {"id": "both", "parallel": [effect("post", undo="true"), {"id": "look", "run": "true"}]},
        {"id": "mail", "for_each": ["ada", "bob"], "steps": [effect("send")]},
    ]
    writer = "---\ncontract: document\n---\nWrite.\n"
    shop.commit({".ai/workflows/news.yaml": json.dumps({"steps": steps}), ".ai/agents/writer.md": writer})
    says(shop, "writer", {"text": "First"}, {"text": "Second"})
    settle(shop, settle(shop, reject(shop, shop.run("news"), "Too short")))


@story
def tasks_started_though_rejected(shop):
    """That release started a task whose start was rejected with a reason."""
    tasks(shop, a={"mode": "hitl"})
    reject(shop, shop.run(), "Use blue")


@story
def step_retried_though_rejected(shop):
    """That release tried a stuck step again when it was rejected with a reason."""
    steps = [
        {"id": "look", "run": 'test -e "$STAGE/ready"', "on_failure": "ask"},
        {"id": "post", "effect": 'echo post >> "$STAGE/effects"', "undo": 'echo undo >> "$STAGE/effects"'},
        {"id": "ask", "approve": "Good?"},
    ]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    stuck = shop.run("w")
    (shop.stage / "ready").touch()
    reject(shop, stuck, "Again")


@story
def reviewer_retried_though_rejected(shop):
    """That release called a stuck reviewer again when it was rejected with a reason."""
    shop.settings(review=REVIEW, limits={"fix_rounds": 1})
    tasks(shop, a={"mode": "hitl"})
    shop.script("code-reviewer", a=[{"raw": "x"}, {"raw": "x"}, {}])
    reject(shop, settle(shop, shop.run()), "Give JSON")


@story
def mend_left_unreviewed(shop):
    """That release did not review the mend of a subworkflow's work. The reviewer would block it."""
    shop.settings(review=REVIEW, protect=["kept.txt"])
    build = {"id": "build", "tasks": [{"id": "a"}], "each": [{"id": "dev", "workflow": "dev"}]}
    code = {"id": "code", "agent": "developer", "until": ["reviews"]}
    shop.commit(
        {f".ai/workflows/{n}.yaml": json.dumps({"steps": [s]}) for n, s in (("w", build), ("dev", code))}
    )
    writes = ({"kept.txt": "x", "a.txt": "first"}, {"a.txt": "blocked"}, {"a.txt": "mended"})
    shop.script("developer", a=[{"write": files} for files in writes])
    shop.script("code-reviewer", a=[{}, REVISE, {}])
    shop.run("w")


@story
def rejection_left_unbuilt(shop):
    """That release asked again after a rejection, having built nothing."""
    steps = [
        {"id": "notes", "agent": "developer"},
        {"id": "build", "tasks": [{"id": "a"}]},
        {"id": "ask", "approve": "Good?"},
    ]
    shop.commit({".ai/workflows/w.yaml": json.dumps({"steps": steps})})
    shop.script("developer", {"*": [WORK]})
    reject(shop, shop.run("w"), "Rename it")
