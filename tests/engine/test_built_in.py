"""Every built-in workflow runs to its end, with a scripted crew. These are part of the quick subset."""

from importlib.resources import files
from typing import NamedTuple

import fake_github
import pytest

pytestmark = pytest.mark.quick

BUILT_IN = sorted(file.stem for file in (files("crewline.builtin") / "workflows").iterdir())
SPEC = "# Tea\n\n## Acceptance criteria\n1. It is hot\n"
DONE = {"status": "done", "summary": "Nothing to add"}
GAP = {"verdict": "revise", "findings": [{"severity": "major", "message": "It is cold"}]}
MEND = {"*": [{"write": {"kettle.txt": "hot\n"}}]}
RESULTS = {
    "interviewer": DONE,
    "spec-writer": {"text": SPEC},
    "planner": {"tasks": [{"id": "a", "title": "Build a", "covers": [1]}]},
    "epic-planner": {"tasks": [{"id": "a", "title": "Boil"}]},
    "knowledge-keeper": DONE,
    **{role: {"text": f"# By {role}"} for role in ("researcher", "fact-checker", "digest-writer")},
    **{role: {"text": f"# By {role}"} for role in ("epic-writer", "dev-plan-writer", "test-plan-writer")},
}
WRITES = {
    "test-developer": {"tests/test_a.sh": "true\n"},
    "documenter": {"docs/tea.md": "# Tea\n"},
    "architect": {"Doc/Architecture/dochub.yaml": "components:\n  tea: {title: Tea, entity: component}\n"},
    "rules-writer": {".ai/rules/tea.md": "Tea is hot.\n"},
}


class Case(NamedTuple):
    roles: str
    """Every role that the run calls."""
    changes: str
    """The name of every file that its branch changes."""
    args: tuple = ("Tea",)
    given: str = ""
    """A fixture that makes what the workflow starts from."""


FEATURE = "interviewer spec-writer doc-reviewer planner developer branch-reviewer knowledge-keeper documenter"
STAGED = Case(
    "spec-writer doc-reviewer planner dev-plan-writer test-plan-writer developer plan-reviewer "
    "test-developer documenter architect",
    "Spec.md TaskSummary.md a_TaskForDev.md a_TaskForTest.md a.txt test_a.sh tea.md dochub.yaml",
)
EPIC = Case("epic-writer doc-reviewer epic-planner", "EpicSummary.md Stage1.md")
CASES = {
    "ask": Case("researcher", ""),
    "digest": Case("researcher fact-checker digest-writer", ""),
    "docs": Case("documenter doc-reviewer", "tea.md"),
    "epic": EPIC,
    "feature": Case(FEATURE, "a.txt tea.md"),
    "finish": Case("branch-reviewer knowledge-keeper documenter doc-reviewer", "tea.md"),
    "fix": Case("developer", "fix.txt"),
    "interview": Case("interviewer", ""),
    "plan": Case("planner", "1-a.md", (SPEC,)),
    "prd": Case(FEATURE, "a.txt tea.md", given="hub"),
    "review": Case("branch-reviewer developer", "kettle.txt", given="branch_with_a_gap"),
    "revise": Case("developer", "kettle.txt", ("#1",), given="commented_pull_request"),
    "rules": Case("rules-writer doc-reviewer", "tea.md"),
    "spec": Case("spec-writer doc-reviewer", "Tea.md"),
    "staged": Case(
        f"{EPIC.roles} {STAGED.roles}", f"{EPIC.changes} {STAGED.changes}", ("Tea", "--set", "epic=true")
    ),
    "staged-feature": STAGED,
    "tasks": Case("developer", "a.md a.txt", ("tasks",), given="task_list"),
}


@pytest.fixture
def crew(shop):
    for role, result in RESULTS.items():
        shop.script(role, {"*": [{"result": result}]})
    for role, written in WRITES.items():
        shop.script(role, {"*": [{"write": written}]})
    return shop


@pytest.fixture
def hub(shop):
    with fake_github.running(shop.folder) as hub:
        hub.connect(shop)
        yield hub


@pytest.fixture
def commented_pull_request(shop, hub):
    hub.git("branch", "topic", "trunk")
    hub.pulls_create("topic", "trunk", "A topic", "")
    hub.add_line_comment("Boil it")
    shop.script("developer", MEND)


@pytest.fixture
def branch_with_a_gap(shop):
    shop.git("switch", "-qc", "topic")
    shop.commit({"pot.txt": "pot\n"})
    shop.script("branch-reviewer", {"*": [{"result": GAP}, {}]})
    shop.script("developer", MEND)


@pytest.fixture
def task_list(shop):
    shop.tasks(a=[])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_workflow_runs_to_its_end(request, crew, name):
    assert name in CASES, f"The built-in workflow {name} is not run here. Add it to CASES."
    case = CASES[name]
    if case.given:
        request.getfixturevalue(case.given)
    run = crew.run(name, *case.args, "--yes")
    assert (run.code, run.state, run.workflow, run.degraded) == (0, "done", name, []), run
    assert {call["role"] for call in crew.calls()} == set(case.roles.split())
    changed = crew.git("diff", "--name-only", "HEAD", run.branch or "HEAD").split()
    assert {path.rpartition("/")[2] for path in changed} == set(case.changes.split())
