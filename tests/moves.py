"""Moves of the scripted agent, and crews, that several tests of steering use."""

BROKEN = {"write": {"half.txt": "half", "broken": ""}}
MEND = {"sh": "rm -f broken; echo mended > mended.txt"}
ASKS = {"write": {"half.txt": "half"}, "result": {"status": "blocked", "question": "Which?"}}
FINDING = {"result": {"verdict": "revise", "findings": [{"severity": "major", "message": "More"}]}}
SPEC = "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n"


def held(shop, name="go"):
    """A command that waits until the test makes this file."""
    return f"until test -e {shop.stage}/{name}; do sleep 0.05; done"


def counts(shop, task=None):
    """How many calls each role got."""
    roles = [call["role"] for call in shop.calls(task=task)]
    return {role: roles.count(role) for role in roles}


def fail(shop, run, task):
    """Rejects what the task waits for, and resumes."""
    shop.says("reject", run.run, task)
    failed = shop.resume()
    assert failed.states[task] == "failed", failed
    return failed


def feature_crew(shop):
    """For `feature`: the task a serves the spec's first criterion, and b its second."""
    tasks = [{"id": id_, "title": f"Build {id_}", "covers": [n]} for n, id_ in enumerate("ab", start=1)]
    for role, result in {
        "interviewer": {"status": "done", "summary": "Clear."},
        "spec-writer": {"text": SPEC},
        "planner": {"tasks": tasks},
        "knowledge-keeper": {"status": "done"},
        "documenter": {"status": "done"},
    }.items():
        shop.script(role, {"": [{"result": result}]})
