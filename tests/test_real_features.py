"""`feature` and `staged` go from a sentence to a branch of cachetools, through a sandboxed Claude Code."""

import re
import sys
from collections import defaultdict
from importlib.resources import files

import pytest
import real_project
from harness import until
from real_project import files_of, only, suite_in_a_clone

from crewline.testing import Finish, ScriptedModel, Stall, Write

pytestmark = pytest.mark.timeout(600)

SENTENCE = "Tell how much room a cache has"
DRAFT = "# Room\n\n## Acceptance criteria\n\n1. A cache of 4 that holds 2 has room for 2\n"
SPEC = f"{DRAFT}\n## Out of scope\n\n- Expired items\n"
REASON, QUESTION, ANSWER = "Say that expiry is left out", "A method or a function?", "A function, please"
TASK = {"id": "Task1", "title": "Add room()", "body": "A helper gives the free size.", "covers": [1]}
CODE, TESTS = ({path: text} for path, text in files_of("room").items())
PAGE = "# Room\n\n`room(cache)` gives the free size.\n"
# The project's own tests of the one class that the new test uses.
GATE = f'PYTHONPATH=src {sys.executable} -m pytest {only("lru", "room")} --junitxml="$CREWLINE_JUNIT"'
OPENINGS = {
    file.read_text().split("---\n")[2].splitlines()[0]: file.name.removesuffix(".md")
    for file in files("crewline.builtin").joinpath("agents").iterdir()
}


def writes(contents, summary):
    return [*(Write(*file) for file in contents.items()), Finish({"status": "done", "summary": summary})]


def says(**result):
    return [Finish(result)]


class Crew:
    """The model's script: for each role, the actions of each of its calls. Reviewers approve."""

    def __init__(self, calls):
        self.calls, self.prompts = calls, defaultdict(list)

    def __call__(self, request):
        role = next(name for opening, name in OPENINGS.items() if opening in request.prompt)
        if request.turn == 0:
            self.prompts[role].append(request.prompt)
        if role.endswith("reviewer"):
            return Finish({"verdict": "approve", "findings": []})
        return self.calls[role][len(self.prompts[role]) - 1][request.turn]

    @property
    def counts(self):
        return {role: len(prompts) for role, prompts in self.prompts.items()}


def crew_of(built, **others):
    """The developer asks, is cut off while it works on the answer, and then builds."""
    developer = [says(status="blocked", summary="", question=QUESTION), [Stall()], writes(built, "Add it.")]
    usual = {"spec-writer": [says(text=DRAFT), says(text=SPEC)], "planner": [says(tasks=[TASK])]}
    return Crew(usual | {"developer": developer} | {k.replace("_", "-"): v for k, v in others.items()})


def drive(shop, crew, workflow):
    """Plays a person who rejects the first spec, and kills the run once. Gives the run and what it asked."""
    real_project.unpack(shop)
    asked = []
    with ScriptedModel(crew) as model:
        backend = {"kind": "claude", "env": model.env("claude", shop.folder / "cli-home")}
        shop.settings(
            backends={"claude": backend},
            gates=[{"name": "test", "run": GATE}],
            review=["code-reviewer", "spec-reviewer"],
            sandbox="require",
        )
        shop.commit()
        run = shop.run(workflow, SENTENCE)
        while run.state == "waiting":
            kind, text = run.item["kind"], run.item["text"]
            assert kind in ("approval", "question"), run
            asked.append(text.splitlines()[0])
            if kind == "question":
                shop.says("answer", run.run, ANSWER if QUESTION in text else "Yes")
            elif text.strip() == DRAFT.strip():
                shop.says("reject", run.run, "--reason", REASON)
            else:
                shop.says("approve", run.run)
            if QUESTION in text:
                with shop.driving("resume") as driver:
                    until(lambda: len(crew.prompts["developer"]) == 2)
                    driver.kill()
                assert shop.status().state == "interrupted"
            run = shop.resume()

    assert (run.code, run.states, run.warnings) == (0, {"Task1": "done"}, []), run
    assert run.task("Task1")["evidence"] == "proven"
    assert REASON in crew.prompts["spec-writer"][1]
    assert all(ANSWER in prompt for prompt in crew.prompts["developer"][1:])
    passed = suite_in_a_clone(shop, run.branch)
    assert "test_room" in passed and len(passed) > 200
    return run, asked


def changed(shop, run):
    return shop.git("diff", "--name-only", "HEAD", run.branch).splitlines()


@pytest.mark.end_to_end
def test_feature(shop):
    glossary = {"CONTEXT.md": "Room: the size that a cache can still take.\n"}
    crew = crew_of(
        CODE | TESTS,
        interviewer=[
            says(status="ask", question="Items or size?", recommendation="Size, as maxsize counts it"),
            says(status="done", summary="Room is a size."),
        ],
        spec_writer=[[Write(*next(iter(glossary.items()))), *says(text=DRAFT)], says(text=SPEC)],
        knowledge_keeper=[writes({}, "Nothing new.")],
        documenter=[writes({"docs/room.md": PAGE}, "Document room().")],
    )
    run, asked = drive(shop, crew, "feature")

    assert asked == ["Items or size?", "# Room", "# Room", "# The plan", QUESTION]
    assert shop.landed(run)[1:] == ["Add room()", "Document room()."]
    assert changed(shop, run) == sorted([*glossary, *CODE, *TESTS, "docs/room.md"])
    assert "Size, as maxsize counts it" in crew.prompts["spec-writer"][0]
    assert all(glossary["CONTEXT.md"] in crew.prompts[role][0] for role in ("planner", "developer"))
    once = ("planner", "code-reviewer", "spec-reviewer", "branch-reviewer", "knowledge-keeper", "documenter")
    more = {"interviewer": 2, "spec-writer": 2, "doc-reviewer": 3, "developer": 3}
    assert crew.counts == dict.fromkeys(once, 1) | more


def test_staged(shop):
    page = {"Doc/Technical/room.md": PAGE}
    model = {"Doc/Architecture/dochub.yaml": "components:\n  room: {title: Room, entity: component}\n"}
    crew = crew_of(
        CODE,
        dev_plan_writer=[says(text="# Development plan\n\nSubtract currsize from maxsize.")],
        test_plan_writer=[says(text="# Test plan\n\nHalf fill an LRUCache.")],
        test_developer=[writes(TESTS, "Test it.")],
        documenter=[writes(page, "Document it.")],
        architect=[writes(model, "Describe it.")],
    )
    run, asked = drive(shop, crew, "staged")

    assert asked[:6] == ["# Room", "# Room", "# The plan", "# Development plan", "# Test plan", QUESTION]
    assert [text.split()[1] for text in asked[6:]] == ["code", "tests", "documentation", "architecture"]
    assert shop.landed(run)[2:] == ["Add room()"]
    folder = r"^Doc/FeatureList/\d{4}/\d\d/Tell-how-much-room-a-cache/"
    papers = ["Spec.md", "TaskSummary.md", "TaskList/Task1_TaskForDev.md", "TaskList/Task1_TaskForTest.md"]
    assert {re.sub(folder, "", path) for path in changed(shop, run)} == {
        *papers,
        *CODE,
        *TESTS,
        *page,
        *model,
    }
    once = ("planner", "dev-plan-writer", "test-plan-writer", "test-developer", "documenter", "architect")
    more = {"spec-writer": 2, "developer": 3, "plan-reviewer": 2, "doc-reviewer": 7}
    assert crew.counts == dict.fromkeys(once, 1) | more
