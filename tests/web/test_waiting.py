"""Every kind of waiting item, settled from the inbox in real Chromium."""

import contextlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import clis
import httpx
import pytest
from board import browsing, chromium, serving  # noqa: F401
from harness import until
from postgres import Postgres

from crewline.testing import Finish, HttpError, ScriptedModel, Shell

pytestmark = pytest.mark.forked  # Playwright holds this thread's event loop
ASKS = {"result": {"status": "blocked", "question": "Which?"}}
WRITES = {"write": {"a.txt": "a\n"}}
DRAFT = {"id": "draft", "agent": "writer", "prompt": "Write"}
SIGN = {"id": "sign", "approve": "{{ steps.draft.text }}"}


@pytest.fixture
def tab(chromium):  # noqa: F811
    with browsing(chromium) as page:
        page.set_default_timeout(25_000)
        page.on("dialog", lambda dialog: dialog.accept())
        yield page


@pytest.fixture
def inbox(shop, tab):
    """Opens the inbox, once the test has made something wait."""
    with contextlib.ExitStack() as stack:

        def open_inbox():
            tab.goto(stack.enter_context(serving(shop)))
            return tab

        yield open_inbox


def press(page, name, said=None):
    page.get_by_role("button", name=name, exact=True).click()
    if said:
        page.get_by_text(said).first.wait_for()


def ends(shop, state="done"):
    until(lambda: shop.status().state == state, 30)
    return shop.status()


def flow(shop, *steps):
    shop.write({".ai/agents/writer.md": "---\ncontract: document\n---\nWrite."})
    shop.write({".ai/workflows/flow.yaml": json.dumps({"description": "A flow", "steps": steps})})
    shop.script("writer", {"": [{"result": {"text": "Coffee"}}]})
    return shop.run("flow", "Drinks")


def test_a_question_on_postgresql(shop, inbox):
    with Postgres(shop.folder / "postgres") as postgres:
        shop.env["CREWLINE_DATABASE_URL"] = postgres.database()
        shop.git("init", "-q", "--bare", str(shop.folder / "origin"))
        shop.git("remote", "add", "origin", str(shop.folder / "origin"))
        shop.script("developer", fix=[ASKS, WRITES])
        shop.git("push", "-q", "origin", "HEAD")
        with shop.driving("worker") as worker:
            shop.run("fix", "Add the tax")
            page = inbox()
            assert "Add the tax" in page.inner_text("article header")
            page.get_by_label("Your answer").fill("The red one")
            press(page, "Answer", "Answered.")
            ends(shop)
            worker.terminate()
            worker.wait()
    assert "The red one" in shop.calls("developer")[-1]["prompt"]


def test_approve_uses_the_edit_of_a_document(shop, inbox):
    keep = {"id": "keep", "run": ["touch", f"{shop.stage}/{{{{ steps.draft.text | trim }}}}"]}
    flow(shop, DRAFT, SIGN, keep)
    page = inbox()
    page.get_by_text("Edit", exact=True).click()
    page.get_by_label("Your version").fill("Tea")
    press(page, "Approve", "Approved, with your edit.")
    ends(shop)
    assert (shop.stage / "Tea").exists()


def test_a_task_is_approved_and_then_failed_with_its_reason(shop, inbox):
    shop.tasks(a={"mode": "hitl"})
    shop.script("developer", a=[WRITES])
    shop.run()
    page = inbox()
    press(page, "Approve", "Approved.")
    card = page.locator("article", has_text="Review this work")
    card.get_by_text("Reject", exact=True).click()
    card.get_by_label("What should change?").fill("We no longer sell it")
    press(card, "Fail the task")
    assert "We no longer sell it" in ends(shop, "failed").task("a")["reason"]
    assert len(shop.calls("developer")) == 1


def test_an_effect_that_is_approved_many_times_runs_once(shop, inbox):
    run = flow(shop, {"id": "send", "effect": f"echo sent >> {shop.stage}/sent"})
    page = inbox()
    action = page.locator("article form").first.evaluate("form => form.action")

    def post(choice):
        return httpx.post(action, data={"choice": choice}, trust_env=False, timeout=30).status_code

    assert run.item["kind"] == "effect"
    page.get_by_role("button", name="Approve").dblclick()
    page.get_by_text("Approved.").wait_for()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(post, ["approve", "approve", "drop"])) == [303, 303, 400]
    ends(shop)
    assert (shop.stage / "sent").read_text() == "sent\n"


def test_an_effect_in_doubt(shop, inbox):
    sent = shop.stage / "sent"
    flow(shop, {"id": "send", "effect": f"echo sent >> {sent}; sleep 60"})
    shop.says("approve", shop.status().run)
    with shop.driving("resume") as driver:
        until(sent.exists)
        driver.kill()
        driver.wait()
        for process in shop.processes():
            process.kill()
    assert shop.resume().item["kind"] == "effect"
    press(inbox(), "It has happened", "Answered.")
    ends(shop)
    assert sent.read_text() == "sent\n"


def test_a_waiver_shows_the_files_objected_to_before_much_data(shop, inbox):
    shop.settings(protect=["rules/**"])
    shop.script("developer", fix=[{"write": {"data.csv": "1\n" * 4000, "rules/tax.txt": "no tax\n"}}])
    assert shop.run("fix", "Add").item["kind"] == "waiver"
    page = inbox()
    assert page.locator(".diff .rv-add", has_text="no tax").count() == 1
    assert "rules/tax.txt" in page.locator(".diff .rv-file summary").first.text_content()
    press(page, "Waive", "Waived.")
    ends(shop)


def test_stuck_work_shows_its_output_in_monospace(shop, inbox):
    gate = {"name": "lint", "run": "if [ -e bad ]; then echo 'E   1 != 2'; exit 1; fi"}
    shop.settings(gates=[gate], limits={"fix_rounds": 0})
    shop.script("developer", fix=[{"write": {"bad": "x"}}, WRITES | {"sh": "rm bad"}])
    assert shop.run("fix", "Add").item["kind"] == "stuck"
    page = inbox()
    assert "Proof: did not pass" in page.inner_text("article")
    output = page.locator(".output", has_text="1 != 2").first
    assert "monospace" in output.evaluate("node => getComputedStyle(node).fontFamily")
    page.get_by_label("Your answer").fill("Remove it")
    press(page, "Answer", "Answered.")
    ends(shop)


def test_a_taken_task_is_given_back(shop, inbox):
    shop.script("developer", fix=[ASKS])
    run = shop.run("fix", "Add")
    (Path(shop.crewline("take", run.run, "fix").stdout.strip()) / "mine.txt").write_text("mine\n")
    press(inbox(), "Hand in your edits")
    assert "mine.txt" in shop.files(ends(shop).branch)


def test_all_are_counted_and_a_run_decided_elsewhere_needs_a_resume(shop, inbox):
    shop.tasks(**{f"t{number}": {"mode": "hitl"} for number in range(11)})
    shop.run()
    run = flow(shop, DRAFT, SIGN)
    page = inbox()
    page.goto(f"{page.url}&skip=25")
    assert (page.inner_text("#count"), page.locator("article").count()) == ("12 items wait", 12)
    shop.says("approve", run.run)
    page.locator("article[data-gone]", has_text="Coffee").get_by_text("no longer waits").wait_for()
    press(page.locator("#resumable"), "Resume")
    ends(shop)


def test_a_card_says_when_it_has_expired(shop, inbox):
    flow(shop, DRAFT, SIGN | {"expires_s": 3})
    page = inbox()
    page.get_by_text("This has expired").wait_for()
    assert page.get_by_role("button", name="Approve", exact=True).is_disabled()
    press(page.locator("article"), "Resume")
    ends(shop, "failed")


def with_claude(shop, model, **settings):
    shop.settings(**{"backends": {}, "backend": "claude"} | settings)
    shop.env |= model.env("claude", shop.home) | {"PATH": clis.search_path()}


def one_file(request):
    return [Shell("touch $CREWLINE_TASK.txt"), Finish({"status": "done", "summary": "Did it."})][request.turn]


def test_a_real_clis_refused_log_in_is_a_fault_that_can_fail_the_run(shop, inbox):
    with ScriptedModel(lambda _: HttpError(401, "Invalid key")) as model:
        with_claude(shop, model)
        shop.run("fix", "Add")
        page = inbox()
        assert page.inner_text("article .state") == "fault" and "Invalid key" in page.inner_text("article")
        page.get_by_text("Reject", exact=True).click()
        page.get_by_label("Why?").fill("The account is closed")
        press(page, "Fail the run", "Rejected")
        ends(shop, "failed")
    assert "The account is closed" in shop.says("status")


def test_a_real_clis_missing_program_is_resumed_once_it_is_back(shop, inbox):
    program = shop.stage / "claude"
    program.symlink_to(clis.bin_folder() / "claude")
    shop.tasks(a={"mode": "hitl"})
    with ScriptedModel(one_file) as model:
        with_claude(shop, model, backends={"claude": {"kind": "claude", "run": [str(program)]}})
        shop.run()
        program.unlink()
        page = inbox()
        press(page, "Approve")
        card = page.locator("article", has_text=str(program))
        card.wait_for()
        program.symlink_to(clis.bin_folder() / "claude")
        press(card, "Resume")
        until(lambda: [item["kind"] for item in shop.status().waiting] == ["approval"], 30)


def test_a_real_clis_cost_spends_the_budget(shop, inbox):
    shop.tasks(a={}, b=["a"])
    with ScriptedModel(one_file) as model:
        with_claude(shop, model, limits={"budget_usd": 0.001})
        run = shop.run()
        assert run.item["kind"] == "budget" and run.cost_usd > 0.001
        page = inbox()
        assert f"${run.cost_usd:.2f}" in page.inner_text("article header")
        page.get_by_label("New budget in dollars").fill("0.002")
        press(page, "Resume")
        assert "spent" in page.locator("article [role=alert]").inner_text()
        page.get_by_label("New budget in dollars").fill("5")
        press(page, "Resume")
        ends(shop)
