"""What a card shows is what is decided, and the report says each thing once."""

import json
from pathlib import Path

import httpx
import pytest
from board import browsing, serving

from crewline.runs.project import Project
from crewline.web.diffs import shown_diff

pytestmark = pytest.mark.forked  # Playwright holds this thread's event loop


def sign(shop, text):
    steps = [
        {"id": "draft", "agent": "writer", "prompt": "Write"},
        {"id": "sign", "approve": "{{ steps.draft.text }}"},
    ]
    shop.write({".ai/agents/writer.md": "---\ncontract: document\n---\nWrite."})
    shop.write({".ai/workflows/flow.yaml": json.dumps({"description": "A flow", "steps": steps})})
    shop.script("writer", {"": [{"result": {"text": text}}]})
    return shop.run("flow", "Drinks")


def test_an_emptied_edit_does_not_approve_the_original(shop):
    run = sign(shop, "Coffee")
    with serving(shop) as address:
        action = address.replace("/?", f"/decide?run={run.run}&item={run.item['id']}&")
        for choice in ("approve", "edit"):
            answer = httpx.post(action, data={"choice": choice, "edited": ""}, trust_env=False, timeout=60)
            assert answer.status_code == 400 and "the edit is empty" in answer.text
    assert shop.status().item["id"] == run.item["id"]


def test_a_card_that_is_pushed_to_the_next_page_still_waits(shop):
    shop.tasks(**{f"t{number}": {"mode": "hitl"} for number in range(25)})
    shop.run()
    with serving(shop) as address, browsing() as page:
        page.goto(address)
        run = sign(shop, "Coffee")
        page.locator("article", has_text="Coffee").wait_for()
        assert (page.locator("article").count(), page.locator("[data-gone]").count()) == (26, 0)
        shop.says("approve", run.run)
        page.locator("article[data-gone]", has_text="Coffee").wait_for()


def test_the_report_says_a_doubt_and_a_criterion_once_and_holds_no_secret(shop):
    secret = "sk-4f9a8b7c6d5e4f3a2b1c0d9e8f"
    shop.commit({"config.txt": f"key = {secret}\nport = 1\n"})
    shop.commit({".gitignore": ".env\n"})
    shop.write({".env": f"SHOP_API_KEY={secret}\n"})
    shop.commit({"tasks/a.md": "# Sell\n\n## Acceptance criteria\n\n- It sells tea\n"})
    shop.settings(protect=["rules/**"], carry=[".env"])
    shop.script("developer", a=[{"write": {"rules/tax.txt": "x\n"}, "sh": "echo more >> config.txt"}])
    shop.says("approve", shop.run().run, "--waive")
    assert shop.resume().state == "done"
    html = Path(shop.says("report", "--html").strip()).read_text().partition("<main>")[2]
    assert "port = 1" in html and secret not in html
    assert html.partition('id="review-diff"')[0].count("It sells tea") == 1
    top = html.partition('id="review-rounds"')[0]
    assert top.count("<h3>Waivers</h3>") == 1 and "Waiver:" not in top
    assert html.index("Look at these first") < html.index("<h2>Tasks</h2>")


def test_an_existing_test_comes_first_when_an_objection_names_no_file(shop):
    shop.commit({"tests/test_tax.py": "# tax\n"})
    shop.script("developer", fix=[{"write": {"data.csv": "1\n" * 900, "tests/test_tax.py": "# none\n"}}])
    shop.run("fix", "Add")
    project = Project.at(shop.root)
    first, _ = shown_diff(project, project.view(None), "fix", ["shop.TaxTest::adds"]).files
    assert first.name == "tests/test_tax.py" and first.rows
