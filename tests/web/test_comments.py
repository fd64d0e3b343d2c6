"""Comments on lines: in real Chromium, and as the board's form sends them."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
from board import browsing, serving
from harness import until

EVIL = "<img src=x onerror=window.hit=1> {{ 1/0 }} ``` $(touch hit)"
CODE = f"def total(prices):\n    # {EVIL}\n    return sum(prices)\n"


def test_comments_on_a_finished_feature_land_on_its_branch(shop):
    results = {
        "interviewer": {"status": "done"},
        "spec-writer": {"text": "# Shop\n\n## Acceptance criteria\n1. It adds up\n"},
        "planner": {"tasks": [{"id": "a", "title": "Add up", "covers": [1]}]},
        "knowledge-keeper": {"status": "done"},
        "documenter": {"status": "done"},
    }
    for role, result in results.items():
        shop.script(role, {"": [{"result": result}]})
    mended = "def total(prices):\n    return round(sum(prices), 2)\n"
    shop.script("developer", {"a": [{"write": {"<b>.py": CODE}}], "*": [{"write": {"<b>.py": mended}}]})
    run = shop.run("feature", "A shop", "--yes")
    assert run.state == "done"
    tip, before = shop.git("rev-parse", run.branch), shop.checkout()
    with serving(shop) as address, browsing(has_touch=True) as page:
        page.goto(address.replace("/?", f"/run?run={run.run}&"))
        page.get_by_role("link", name="Review the changes").click()
        lines = page.locator('[data-path="<b>.py"] [data-line]')
        lines.nth(1).click()
        page.keyboard.type(f"Drop {EVIL}")
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.keyboard.type("Round to cents")
        lines.first.tap()
        page.get_by_label("Comment on line 1").fill("Never mind")
        page.locator(".comment-box", has_text="line 1").get_by_role("button", name="Remove").tap()
        page.reload()
        page.get_by_text("2 unsent").wait_for()
        until(lambda: page.evaluate("sessionStorage.unsaved") == "{}")
    with serving(shop) as address, browsing() as page:
        page.goto(address.replace("/?", f"/review?run={run.run}&"))
        assert page.get_by_label("Comment on line 2").input_value() == f"Drop {EVIL}"
        assert not page.locator("main img").count() and page.locator(".comment-box").count() == 2
        page.get_by_role("button", name="Send comments").dblclick()
        page.get_by_text("Added address-2-review-comments").wait_for()
        page.locator(".graph g.done", has_text="Address 2 review comments").wait_for()
        page.locator("#head .state.done").wait_for()
        page.get_by_role("link", name="Review the changes").click()
        page.locator("[data-line]", has_text="round(sum(prices), 2)").wait_for()
        page.get_by_text("What you asked of").click()
        assert f"Drop {EVIL}" in page.inner_text("main") and not page.locator("main img").count()
        assert not page.locator(".comment-box").count() and page.locator("#comments-all").is_hidden()
    [_, follow_up] = shop.calls("developer")
    for part in (f"<b>.py:2\n    # {EVIL}", f"Drop {EVIL}", "<b>.py:3\n    return sum(prices)", "to cents"):
        assert part in follow_up["prompt"]
    assert "Never mind" not in follow_up["prompt"] and shop.checkout() == before
    assert shop.git("log", "--format=%s", f"{tip}..{run.branch}") == "Address 2 review comments"
    assert shop.read(run.branch, "<b>.py") == mended.strip()


def test_comments_are_a_note_until_their_task_has_landed_and_are_sent_once(shop):
    shop.tasks(a=[], b=[])
    shop.script(
        "developer", b=[{"result": {"status": "blocked", "question": "Which?"}}, {"write": {"b": ""}}]
    )
    run = shop.run()
    with serving(shop) as address, httpx.Client(trust_env=False, timeout=60) as client:

        def send(task, text, line=1):
            comment = {"path": "x", "line": line, "side": "old", "commit": "", "code": "c", "text": text}
            url = address.replace("/?", f"/comments?run={run.run}&task={task}&")
            return client.post(url, data={"comments": json.dumps([comment])})

        assert "no comment to send" in send("b", " ").text and "be read" in send("b", "x", line=0).text
        with ThreadPoolExecutor() as pool:
            sent = pool.map(send, "aabb", ["For a", "For a", "For b", "For b"])
        assert not any(each.is_error for each in sent)
        shop.says("answer", run.run, "b", "This", "--resume")
        until(lambda: shop.status().state == "done")
    assert list(shop.status().states) == ["a", "b", "address-1-review-comment"]
    assert shop.calls(task="b")[-1]["prompt"].count("For b") == 1
    assert "removed line" in shop.calls(task="address-1-review-comment")[0]["prompt"]
