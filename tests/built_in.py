"""A scripted crew, and a case for each built-in workflow."""

import contextlib
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

import fake_github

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
    given: Callable = lambda shop, hub: None
    """Makes what the workflow starts from."""
    has_forge: bool = False


def commented_pull_request(shop, hub):
    hub.git("branch", "topic", "trunk")
    hub.pulls_create("topic", "trunk", "A topic", "")
    hub.add_line_comment("Boil it")
    shop.script("developer", MEND)


def branch_with_a_gap(shop, hub):
    shop.git("switch", "-qc", "topic")
    shop.commit({"pot.txt": "pot\n"})
    shop.script("branch-reviewer", {"*": [{"result": GAP}, {}]})
    shop.script("developer", MEND)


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
    "prd": Case(FEATURE, "a.txt tea.md", has_forge=True),
    "review": Case("branch-reviewer developer", "kettle.txt", given=branch_with_a_gap),
    "revise": Case("developer", "kettle.txt", ("#1",), commented_pull_request, has_forge=True),
    "rules": Case("rules-writer doc-reviewer", "tea.md"),
    "spec": Case("spec-writer doc-reviewer", "Tea.md"),
    "staged": Case(
        f"{EPIC.roles} {STAGED.roles}", f"{EPIC.changes} {STAGED.changes}", ("Tea", "--set", "epic=true")
    ),
    "staged-feature": STAGED,
    "tasks": Case("developer", "a.md a.txt", ("tasks",), lambda shop, hub: shop.tasks(a=[])),
}


@contextlib.contextmanager
def staged(shop, case):
    """The shop is ready for the case's run."""
    for role, result in RESULTS.items():
        shop.script(role, {"*": [{"result": result}]})
    for role, written in WRITES.items():
        shop.script(role, {"*": [{"write": written}]})
    with fake_github.running(shop.folder) if case.has_forge else contextlib.nullcontext() as hub:
        if hub:
            hub.connect(shop)
        case.given(shop, hub)
        yield
