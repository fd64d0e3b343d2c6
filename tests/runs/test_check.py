"""crewline check."""

import json

import pytest
from harness import Outcome

pytestmark = pytest.mark.slow

CARD = {"owner": "Ada", "purpose": "Tell", "success": "Told", "budget_usd": 1, "deadline_s": 60}
FIELDS = {"title": {"type": "string"}, "body": {"type": "string"}}
WRITE = {"id": "write", "agent": "scribe"}


def check(shop, required, **workflows):
    shop.write({f".ai/workflows/{name}.yaml": json.dumps(each) for name, each in workflows.items()})
    shop.write({".ai/agents/scribe.md": "---\ncontract: note\ntimeout_s: 60\n---\nWrite a note.\n"})
    shop.write({".ai/contracts/note.json": json.dumps({"properties": FIELDS, "required": required})})
    return Outcome(shop.crewline("check", "--json"))


def test_a_sound_crew_is_ready_and_nothing_runs(shop):
    effect = ["sh", "-c", 'echo "$1" > "$2"', "-", "{{ steps.write.body }}", str(shop.folder / "sent")]
    send = {"id": "send", "effect": effect, "check": ["false"], "undo": ["true"]}
    found = check(shop, ["title", "body"], tell=CARD | {"steps": [WRITE, send]})
    assert (found.code, found.problems) == (0, [])
    tried = {each["handoff"]: each["detail"] for each in found.handoffs}
    assert len(tried) == 7
    assert tried["hostile"] == "it reaches templates as text"
    assert not shop.calls()
    assert not (shop.folder / "sent").exists()


def test_every_kind_of_problem_is_found(shop):
    steps = [
        WRITE,
        {"id": "say", "run": ["bash", "-e", "-c", "echo {{ steps.write.body }}"]},
        {"id": "send", "effect": ["no-such-program"]},
    ]
    broken = {name: {"steps": [{"id": "x", "agent": f"ghost-{name}"}]} for name in "ab"}
    found = check(shop, [], tell={"steps": steps}, **broken)
    said = "\n".join(each["text"] for each in found.problems)
    assert found.code == 1
    wanted = ("ghost-a", "ghost-b", "owner", "max_cost_usd", "no check", "no undo", "no-such-program")
    for words in (*wanted, "an empty result", 'with no "body"', "becomes code"):
        assert words in said


def test_the_built_in_workflows_have_only_notes(shop):
    said = shop.says("check")
    assert "note: workflow fix" in said
    assert said.endswith("Ready.\n")
