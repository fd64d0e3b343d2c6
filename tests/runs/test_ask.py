"""One question, to one role or several."""

import re
from pathlib import Path

import clis
import pytest

from crewline.crew.load import load_crew
from crewline.runs.ask import pick
from crewline.testing import Finish, ScriptedModel


def answers(said):
    return [Path(path).read_text() for path in re.findall(r"(?m)^Answer: (.*)$", said)]


@pytest.mark.parametrize(
    ("question", "role"),
    [
        ("How are totals rounded?", "researcher"),
        ("Как считается скидка?", "researcher"),
        ("Where in the code is the cart saved?", "researcher"),
        ("Why does this test fail?", "researcher"),
        ("Review this code for correctness", "code-reviewer"),
        ("Describe the architecture", "architect"),
        ("Can this migration be rolled back?", "dba"),
    ],
)
def test_the_role_is_picked_by_its_description(tmp_path, monkeypatch, question, role):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (tmp_path / ".ai/agents").mkdir(parents=True)
    (tmp_path / ".ai/agents/dba.md").write_text(
        "---\ndescription: Checks that migrations can be rolled back\n---\nGo."
    )
    assert pick(question, load_crew(tmp_path, "ask").roles) == role


@pytest.mark.slow
def test_several_roles_answer_in_files_and_change_nothing(shop):
    found = {"text": "In cart.py.", "sources": ["shop/cart.py:3"]}
    shop.script("researcher", {"": [{"result": found}]})
    shop.script("developer", {"": [{"write": {"new.txt": "x"}, "result": {"text": "I would move it."}}]})
    said = shop.says("ask", "Where is {{ total }}?", "--role", "researcher", "--role", "developer")
    assert answers(said) == ["In cart.py.\n\n## Sources\n\n- shop/cart.py:3\n", "I would move it.\n"]
    assert shop.landed(shop.status()) == []
    assert [call["prompt"].count("Where is {{ total }}?") for call in shop.calls()] == [1, 1]


@pytest.mark.slow
@pytest.mark.scripted
def test_a_question_back_is_answered_and_resumed(shop):
    moves = [{"result": {"status": "blocked", "question": "Which total?"}}, {"result": {"text": "Down."}}]
    shop.script("researcher", {"": moves})
    assert "Asking researcher" in shop.says("ask", "How are totals rounded?", code=3)
    shop.says("answer", shop.status().run, "The cart's")
    assert shop.resume().state == "done" and "Down." in shop.says("report")


@pytest.mark.slow
def test_bad_input_starts_nothing(shop):
    assert 'Did you mean "researcher"?' in shop.says("ask", "Why?", "--role", "reseacher", code=2)
    assert "empty" in shop.says("ask", " ", code=2)
    assert not (shop.root / ".git" / "crewline").exists()


@pytest.mark.slow
def test_only_a_role_that_names_the_web_gets_it(shop):
    with ScriptedModel(lambda request: Finish({"text": "So."})) as model:
        shop.env |= model.env("claude", shop.home) | {"PATH": clis.search_path()}
        shop.settings(backend="claude", backends={})
        shop.says("ask", "Why?", "--role", "researcher", "--role", "developer")
    reading = ["Glob", "Grep", "Read"]
    tools = sorted(sorted(set(request.tools) - {"StructuredOutput"}) for request in model.requests)
    assert tools == [reading, [*reading, "WebFetch", "WebSearch"]]
