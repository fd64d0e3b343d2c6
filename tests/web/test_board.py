"""The board, in real Chromium. The crew is scripted."""

from pathlib import Path

import httpx
import pytest
from board import browsing, serving
from harness import until

pytestmark = pytest.mark.slow
EVIL = "<script>window.hit=1</script><img src=x onerror=window.hit=1> [go](javascript:window.hit=1)"
SPEC = f"# Shop\n\n{EVIL}\n\n## Acceptance criteria\n1. It sells\n"


def is_inert(page):
    """Our one script is outside `main`. The text is there, and as text."""
    assert "<script>window.hit=1" in page.inner_text("main")
    assert not page.locator("main script, main img, a[href^=javascript]").count()
    return page.evaluate("window.hit") is None


def test_a_feature_goes_from_start_to_finish_on_the_board_alone(shop):
    task = {"id": "a", "title": EVIL, "covers": [1], "mode": "hitl"}
    results = {
        "interviewer": [{"status": "ask", "question": f"Who? {EVIL}"}, {"status": "done"}],
        "spec-writer": [{"text": SPEC}],
        "planner": [{"tasks": [task]}],
        "knowledge-keeper": [{"status": "done"}],
        "documenter": [{"status": "done"}],
    }
    for role, each in results.items():
        shop.script(role, {"": [{"result": result} for result in each]})
    streams = f"echo '{EVIL}'; until [ -e {shop.stage}/go ]; do sleep 0.1; done; echo more came"
    shop.script("developer", a=[{"write": {"a.html": EVIL}, "sh": streams}])
    before = shop.checkout()
    with serving(shop) as address, browsing() as page:

        def button(name):
            return page.get_by_role("button", name=name, exact=True, disabled=False)

        page.goto(address)
        page.get_by_role("link", name="Start a run").click()
        page.get_by_label("An idea").fill(f"A shop {EVIL}")
        with page.expect_navigation():
            button("Start").click()
        page.get_by_role("link", name="Inbox").click()
        page.get_by_label("Your answer").fill("For clerks")
        assert is_inert(page)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.get_by_role("heading", name="Acceptance criteria").wait_for()
        assert is_inert(page)
        page.locator("article:not([data-gone])").get_by_text("Reject", exact=True).click()
        page.get_by_label("What should change?").fill("Shorter")
        button("Send it back").click()
        page.locator("article[data-gone]", has_text="Acceptance criteria").wait_for()
        page.reload()
        page.get_by_text("Edit", exact=True).click()
        page.get_by_label("Your version").fill(SPEC.replace("sells", "sells tea"))
        button("Approve my version").click()
        for sign in ("The plan", "Start a:"):
            page.locator("article", has_text=sign).get_by_role("button", name="Approve", exact=True).click()
        page.locator(".rows a").first.click()
        page.get_by_role("link", name="a: developer").click()
        page.locator(".log", has_text="window.hit").wait_for()
        (shop.stage / "go").touch()
        page.locator(".log", has_text="more came").wait_for()
        assert is_inert(page)
        page.get_by_role("link", name="Inbox").click()
        page.locator(".diff .rv-add", has_text="window.hit").wait_for()
        assert is_inert(page) and "Proof: checked" in page.inner_text("main")
        button("Approve").click()
        page.locator(".rows a").first.click()
        page.locator("#head .state.done").wait_for()
        assert is_inert(page) and "It sells tea\tuntested" in page.inner_text("table")
        assert shop.checkout() == before
        shared = Path(shop.says("report", "--html").strip())
        assert address.rpartition("=")[2] not in shared.read_text()
        page.goto(shared.as_uri())
        assert is_inert(page) and page.locator(".graph g.done").count() == 1
        assert not page.locator("form, script, [src], a[href]").count()
    first, second = (call["prompt"] for call in shop.calls("spec-writer"))
    assert "For clerks" in first and "Shorter" in second


def test_strangers_are_refused_and_a_huge_transcript_is_paged(shop):
    shop.script(
        "developer", fix=[{"sh": "echo hello", "result": {"status": "blocked", "question": "Which?"}}]
    )
    waiting = shop.run("fix", "Add")
    with next((shop.root / ".git/crewline/runs").rglob("*.log")).open("ab") as transcript:
        transcript.truncate(100_000_000)
        transcript.write(b"the last words")
    with serving(shop) as address, httpx.Client(trust_env=False, timeout=60) as client:
        site, _, token = address.partition("/?token=")
        mine = {"token": token, "run": waiting.run}
        strangers = [({"token": ""}, {}), ({"token": "é"}, {}), ({}, {"Host": "evil.example"})]
        strangers += [
            ({}, {"Origin": origin}) for origin in ("https://evil.example", "null", "http://127.0.0.1:1")
        ]
        for query, headers in strangers:
            for method, path in (("GET", "/"), ("POST", "/cancel")):
                assert (
                    client.request(method, site + path, params=mine | query, headers=headers).status_code
                    == 403
                )
        job = mine | {"key": "build/fix/code/developer#1"}
        end, start = (client.get(f"{site}/job", params=job | more).text for more in ({}, {"at": 0}))
        assert "the last words" in end and "hello" in start and len(end) + len(start) < 200_000
        stale = client.post(
            f"{site}/decide", params=mine, data={"item": "x", "choice": "answer", "text": "Kept"}
        )
        assert stale.status_code == 400 and "Kept" in stale.text
        assert shop.status().state == "waiting"
        client.post(f"{site}/cancel", params=mine)
        assert until(lambda: "Nothing waits" in client.get(address).text)
    assert shop.status().state == "cancelled"
