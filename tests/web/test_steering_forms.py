"""Steering from the page of a run or a task."""

import contextlib
import re
import time
from pathlib import Path

import httpx
from board import browsing, serving
from harness import until

ASKS = {"result": {"status": "blocked", "question": "Which?"}}
BELOW_THE_TITLE = "each => each.offsetTop - document.querySelector('h1').offsetTop"


class Forms:
    def __init__(self, client, address, run):
        self._client, self._address, self._run = client, address, run

    def _url(self, path, task):
        return self._address.replace("/?", f"/{path}?run={self._run}&{f'task={task}&' if task else ''}")

    def page(self, task=None):
        return self._client.get(self._url("run", task)).text

    def offered(self, task=None):
        return set(re.findall(r'<form id="steer-(\w+)"', self.page(task)))

    def send(self, name, task=None, **fields):
        response = self._client.post(self._url(name, task), data=fields)
        assert not response.is_error, response.text.partition("<main")[2][:600]

    def refusal(self, name, task=None, **fields):
        response = self._client.post(self._url(name, task), data=fields)
        assert response.status_code == 400
        return response.text


@contextlib.contextmanager
def forms_of(shop, run):
    with serving(shop) as address, httpx.Client(trust_env=False, timeout=90) as client:
        yield Forms(client, address, run.run)


def reaches(shop, state, **tasks):
    def is_there():
        time.sleep(0.2)  # each look runs git, and would starve the driver
        now = shop.status()
        return now.state == state and tasks.items() <= now.states.items()

    until(is_there)


def test_each_command_is_offered_where_it_applies_and_drives_the_run_on(shop):
    shop.tasks(a=[], b=["a"], c=[])
    shop.script("developer", a=[ASKS], c=[ASKS, {"write": {"c.txt": "c"}}])
    run = shop.run()
    with forms_of(shop, run) as forms:
        assert forms.offered() == {"cancel", "tell", "add", "update", "crew"}
        assert forms.offered("b") == {"tell", "skip", "take"}
        forms.send("take", "a")
        assert forms.offered("a") == {"tell", "skip", "retry", "give"}
        folder = Path(shop.crewline("take", run.run, "a").stdout.strip())
        assert str(folder) in forms.page("a")
        (folder / "mine.txt").write_text("mine")
        forms.send("tell", "c", text="Use tabs", now="on")
        forms.send("skip", "c")
        forms.send("give", "a")
        reaches(shop, "done", a="done", b="done", c="skipped")
        assert forms.offered() == {"retry", "add", "update"} and forms.offered("a") == {"add"}
        assert "nothing to cancel" in forms.refusal("cancel") and "not a tier" in forms.refusal(
            "retry", tier="x"
        )
        forms.send("retry", "c", tier="senior")
        forms.send("add", text="tasks/a.md")
        reaches(shop, "done", c="done", **{"tasks-a-md": "done"})
        shop.commit({"later.txt": "later"})
        forms.send("update")
        until(lambda: {"mine.txt", "later.txt"} <= set(shop.files(run.branch)))
        reaches(shop, "done")
    assert "Use tabs" in shop.calls(task="c")[-1]["prompt"]
    assert shop.status().task("tasks-a-md")["title"] == "tasks/a.md"


def test_a_budget_below_what_is_spent_is_refused(shop):
    shop.settings(parallel=1, limits={"budget_usd": 1})
    shop.tasks(a=[], b=[])
    shop.script("developer", a=[{"write": {"a": "a"}, "result": {"status": "done", "cost_usd": 1.5}}])
    run = shop.run()
    with forms_of(shop, run) as forms:
        assert "has spent $1.5" in forms.refusal("resume", budget="1.2")
        assert "number of dollars" in forms.refusal("resume", budget="nan")
        assert "whole number" in forms.refusal("resume", budget="9", budget_tokens="x")
        assert shop.status().item == run.item
        forms.send("resume", budget="9")
        reaches(shop, "done")


def test_pause_resume_and_cancel_in_a_browser(shop):
    shop.tasks(a=[], b=[])
    shop.script("developer", a=[ASKS], b=[{"sh": "sleep 600"}])
    shop.says("run", "tasks", "tasks", "--detach")
    until(lambda: shop.calls(task="b") and shop.status().waiting)
    with serving(shop) as address, browsing() as page:
        page.goto(address.replace("/?", f"/run?run={shop.status().run}&"))
        cancel, resume = page.get_by_text("Cancel this run"), page.locator("#steer-resume button")
        place = cancel.evaluate(BELOW_THE_TITLE)
        assert not resume.count()
        page.get_by_text("Pause", exact=True).click()
        page.get_by_label("Stop the running calls now").check()
        page.get_by_role("button", name="Pause the run").click()
        resume.wait_for()
        assert (page.inner_text("#head .state"), shop.status().state) == ("paused", "interrupted")
        assert page.get_by_text("Which?").first.is_visible() and cancel.evaluate(BELOW_THE_TITLE) == place
        resume.click()
        until(lambda: len(shop.calls(task="b")) == 2)
        shop.says("pause", "--now")
        shop.settings(parallel=3)
        page.get_by_text("Use the current crew").click()
        page.get_by_role("button", name="Continue with the current crew").click()
        page.get_by_text("differs in parallel").first.wait_for()
        page.locator("#head .state.running").wait_for()
        cancel.click()
        assert shop.status().state == "running"
        page.get_by_role("button", name="Cancel permanently").click()
        page.locator("#head .state.cancelled").wait_for()
        page.locator("#steering form").first.wait_for(state="detached")
    assert shop.status().state == "cancelled"
