"""Live pages that lose no text and move nothing under the reader, in real Chromium."""

import re
import signal
from urllib.parse import urlsplit

import httpx
import pytest
from board import browsing, chromium, serving, started  # noqa: F401
from harness import until
from playwright.sync_api import expect
from postgres import Postgres

pytestmark = pytest.mark.forked  # Playwright occupies this process's event loop
PATIENT = {"timeout": 60_000}


@pytest.fixture
def page(chromium):  # noqa: F811
    with browsing(chromium) as made:
        errors = []
        made.on("pageerror", lambda error: errors.append(error))
        yield made
        assert not errors


def ask(shop, text="Add"):
    """Returns a run that waits on a question, and that ends once it is answered."""
    blocked = {"sh": "echo hello", "result": {"status": "blocked", "question": "Which?"}}
    shop.script("developer", fix=[blocked, {"write": {"a.txt": "a"}}])
    return shop.run("fix", text).run


def ask_approval(shop):
    shop.write({".ai/workflows/sign.yaml": "description: Sign\nsteps:\n  - {id: sign, approve: Fine}\n"})
    return shop.run("sign", "This").run


def card(page, run):
    return page.locator(f"article:has(a[href*='run={run}'])")


def answer_box(page, run):
    return card(page, run).get_by_label("Your answer")


def saved(shop):
    return "".join(file.read_text() for file in (shop.root / ".git/crewline/drafts").glob("*.json"))


def test_no_text_is_lost_to_another_card_a_refusal_or_a_card_that_is_gone(shop, page):
    first, second = ask(shop), ask(shop, "More")
    before, sent = shop.checkout(), []
    page.on("request", lambda request: "/decide" in request.url and sent.append(request))
    with serving(shop) as address:
        page.goto(address)
        expect(page).to_have_title(re.compile(r"^\(2\) Inbox"), **PATIENT)
        answer_box(page, first).fill("<b>Half a thought")
        answer = card(page, second).get_by_role("button", name="Answer", exact=True)
        answer_box(page, second).fill("  ")
        answer.click()
        card(page, second).locator("form [role=alert]").wait_for()
        answer_box(page, second).fill("The blue one")
        answer.dblclick()
        page.locator("#said:not(:empty)").wait_for()
        card(page, second).and_(page.locator("[data-gone]")).wait_for()
        expect(page).to_have_title(re.compile(r"^\(1\) Inbox"), **PATIENT)
        assert len(sent) == 2 and not page.locator("form [role=alert]").count()
        assert answer_box(page, first).input_value() == "<b>Half a thought"
        page.reload()
        box = answer_box(page, first)
        assert box.input_value() == "<b>Half a thought" and page.locator("#unsent").is_hidden()
        box.click()
        box.evaluate("box => box.setSelectionRange(3, 7)")
        place = box.bounding_box()
        ask(shop, "A third")
        shop.says("cancel", first)
        card(page, first).and_(page.locator("[data-gone]")).wait_for()
        assert box.bounding_box() == place
        assert box.evaluate("box => [box === document.activeElement, box.selectionEnd]") == [True, 7]
        page.reload()
        assert page.locator("#unsent textarea").input_value() == "<b>Half a thought"
        page.get_by_role("button", name="Discard").click()
        assert until(lambda: not saved(shop))
        assert until(lambda: shop.status(second).state == "done")
    assert shop.checkout() == before


def test_what_is_under_the_pointer_stays_there_and_a_button_can_ask_first(shop, page):
    first = ask_approval(shop)
    with serving(shop) as address:
        page.goto(address)
        link = page.get_by_role("link", name="Start a run")
        link.hover()
        top = link.bounding_box()["y"]
        card(page, ask_approval(shop)).wait_for()
        assert link.bounding_box()["y"] == pytest.approx(top, abs=1)
        approve = card(page, first).get_by_role("button", name="Approve", exact=True)
        approve.evaluate("button => button.dataset.confirm = 'Sure?'")
        page.evaluate("window.confirm = (question) => { window.asked = question; return false; }; 0")
        approve.click()
        assert page.evaluate("window.asked") == "Sure?" and shop.status(first).state == "waiting"


def test_a_tab_that_is_cut_off_says_so_and_gets_back_with_its_drafts(shop, page):
    run = ask(shop)
    with started(shop) as (server, old):
        page.goto(old)
        expect(page).to_have_title(re.compile(r"^\(1\)"), **PATIENT)
        answer_box(page, run).fill("Before")
        assert until(lambda: "Before" in saved(shop))
        server.send_signal(signal.SIGINT)
        server.wait(60)  # an open stream would hold it for good
    page.locator("#trouble", has_text="cut off").wait_for()
    answer_box(page, run).fill("Before, and after ✓")
    page.get_by_role("button", name="Answer", exact=True).click()
    page.locator("form [role=alert]", has_text="did not answer").wait_for()
    with serving(shop) as new:
        other = page.context.new_page()
        other.goto(new)
        assert answer_box(other, run).input_value() == "Before"
        page.get_by_label("Paste the address").fill(new)
        page.get_by_role("button", name="Reconnect").click()
        page.wait_for_url(new)
        assert answer_box(page, run).input_value() == "Before, and after ✓"
        assert until(lambda: "and after" in saved(shop))
        kept = saved(shop) + page.evaluate("JSON.stringify([sessionStorage, localStorage, document.cookie])")
        assert not any(address.rpartition("=")[2] in kept for address in (old, new))
    with started(shop, "--port", str(urlsplit(new).port)):
        page.get_by_role("button", name="Answer", exact=True).click()
        page.locator("form [role=alert]", has_text="printed last").wait_for()
        assert "cut off" in page.title()


def test_a_selection_outlasts_a_transcript_that_grows_past_its_page(shop, page):
    def after(name, command):
        return f"until [ -e {shop.stage}/{name} ]; do sleep 0.1; done; {command}"

    steps = ["seq 300", after("a", "echo more came"), after("b", "seq 20000"), after("c", "true")]
    shop.script("developer", fix=[{"sh": "; ".join(steps), "write": {"a.txt": "a"}}])
    with serving(shop) as address:
        page.goto(address.replace("/?", "/runs?"))
        page.get_by_label("Workflow").select_option("fix")
        page.get_by_label("An idea").fill("Add")
        page.get_by_role("button", name="Start").click()
        page.locator("#said", has_text="has started").wait_for()
        page.locator("a[href^='/job']", has_text="developer").first.click()
        log = page.locator("#log", has_text="300")
        log.evaluate("""log => {
            const at = log.firstChild.data.indexOf("123");
            getSelection().setBaseAndExtent(log.firstChild, at, log.firstChild, at + 3);
            scrollTo(0, 2000);
        }""")
        seen = "log => [String(getSelection()), Math.round(log.getBoundingClientRect().top)]"
        before = log.evaluate(seen)
        for name, sign in (("a", "more came"), ("b", "Latest")):
            (shop.stage / name).touch()
            page.locator("#transcript", has_text=sign).wait_for()
            assert log.evaluate(seen) == before and before[0] == "123"
        (shop.stage / "c").touch()
        assert until(lambda: shop.status().state == "done")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_more_tabs_than_connections_all_hear_of_a_change(shop, page, database, request, tmp_path_factory):
    if database == "postgres":
        server = Postgres(tmp_path_factory.mktemp("postgres")).start()
        request.addfinalizer(server.close)
        shop.env["CREWLINE_DATABASE_URL"] = server.database()
        shop.git("init", "--bare", str(shop.stage / "origin.git"))
        shop.git("remote", "add", "origin", str(shop.stage / "origin.git"))
    with serving(shop) as address:
        tabs = [page, *(page.context.new_page() for _ in range(7 if database == "sqlite" else 1))]
        for tab in tabs:
            tab.goto(address)
        page.close()  # the one that listened
        run = ask_approval(shop)
        for tab in tabs[1:]:
            expect(tab).to_have_title(re.compile(r"^\(1\) Inbox"), **PATIENT)
            card(tab, run).wait_for()


def test_errors_name_their_cause(shop):
    run = ask(shop)
    with serving(shop) as address, httpx.Client(trust_env=False, timeout=60) as client:
        site, _, token = address.partition("/?token=")
        for method, path, query, cause in (
            ("GET", "/run", {}, "is empty or missing"),
            ("GET", "/job", {"run": run, "key": "nope"}, "nope"),
            ("POST", "/drafts", {"changes": "["}, "Reload the page"),
        ):
            answer = client.request(method, site + path, params=query | {"token": token})
            assert answer.status_code == 400 and cause in answer.text.partition("<main>")[2][:500]
        assert client.get(f"{site}/events").status_code == client.post(f"{site}/drafts").status_code == 403
