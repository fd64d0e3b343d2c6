import pytest

from crewline.crew.knowledge import LIMIT
from crewline.tasklists.outline import criteria_like


@pytest.mark.slow
def test_knowledge_reaches_the_roles_that_ask_for_it_within_its_size(shop):
    decisions = {f"docs/adr/{n:04}.md": f"# Decision {n}\n" + "Because. " * 100 for n in range(40)}
    glossaries = {
        "CONTEXT-MAP.md": "[Till](./till/CONTEXT.md)",
        "till/CONTEXT.md": "A float is the opening cash.",
    }
    shop.commit(decisions | glossaries)
    shop.write({".ai/memory.md": "Round in cents.", ".ai/agents/plain.md": "You review."})
    shop.settings(review=["plain"])
    shop.run("fix", "Count")
    developer, reviewer = (call["prompt"] for call in shop.calls())
    assert all(each in developer for each in ("opening cash", "Round in cents", "39\nBecause", "0000.md"))
    assert developer.count("Because. ") * 9 < LIMIT
    assert "opening cash" not in reviewer and "Project rule" not in reviewer


def test_an_edited_spec_in_any_language_gives_its_new_criteria():
    old = "# Касса\n## Критерии приёмки\n1. Один\n## Вне рамок\n- Всё\n"
    assert criteria_like(old.replace("Один", "Один\n2. Два"), old, ["Один"]) == ["Один", "Два"]
