"""Every page, wide and narrow, light and dark, through axe-core. BOARD_PICTURES is a folder for pictures."""

import os
from itertools import product
from pathlib import Path

import pytest
from board import browsing, serving

pytestmark = pytest.mark.scripted
AXE = Path(__file__).parents[2] / ".tools/axe/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter((each) => ["serious", "critical"].includes(each.impact))
  .flatMap((each) => each.nodes.map((node) => `${each.id}: ${node.html.slice(0, 120)}`))"""
TILL = 'def total(prices):\n    # In cents\n    return sum(prices) + int("0")\n'


def a_night_of_work(shop):
    finding = {"severity": "minor", "message": "Why add nothing?", "path": "till.py", "line": 3}
    blocked = {"write": {"tax.py": "RATE = 0\n"}, "result": {"status": "blocked", "question": "Which rate?"}}
    shop.settings(review=["code-reviewer"])
    shop.tasks(till=[], tax=[], lost=[], receipt=["tax"])
    shop.commit({"tasks/refund.md": "---\nmode: hitl\n---\n# Refund a sale\n"})
    shop.script("code-reviewer", till=[{"result": {"verdict": "approve", "findings": [finding]}}])
    done = {"write": {"till.py": TILL}, "result": {"status": "done", "summary": "Adds up.", "cost_usd": 0.4}}
    shop.script("developer", till=[done], tax=[blocked], lost=[blocked])
    shop.says("reject", shop.run().run, "lost")
    return shop.resume().run


def test_no_page_has_a_serious_fault_or_sticks_out(shop):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("axe-core is not installed. Run scripts/test.")
    run, faults = a_night_of_work(shop), set()
    report = Path(shop.says("report", "--html").strip())
    with serving(shop) as inbox, browsing() as page:
        paths = {
            "runs": "/runs?",
            "run": f"/run?run={run}&",
            "failed-task": f"/run?run={run}&task=lost&",
            "waiting-task": f"/run?run={run}&task=tax&",
            "review": f"/review?run={run}&",
            "error": "/run?run=none&",
        }
        pages = {name: inbox.replace("/?", path) for name, path in paths.items()}
        page.goto(pages["waiting-task"])
        job = page.locator("a[href^='/job']").first.evaluate("link => link.href")
        for name, address in (pages | {"inbox": inbox, "job": job, "report": report.as_uri()}).items():
            page.goto(address)
            page.evaluate(AXE.read_text())
            if name == "review":
                page.locator("[data-line]").first.click()
            for scheme, width in product(("light", "dark"), (1280, 390)):
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 800})
                if folder := os.environ.get("BOARD_PICTURES"):
                    page.screenshot(path=f"{folder}/{name}-{scheme}-{width}.png", full_page=True)
                faults |= {f"{name}, {scheme}: {each}" for each in page.evaluate(SERIOUS)}
                if page.evaluate("document.documentElement.scrollWidth") > width:
                    faults.add(f"{name} is wider than {width}")
            page.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
            faults |= {f"{name}, unfolded: {each}" for each in page.evaluate(SERIOUS)}
    assert not faults, "\n".join(sorted(faults))
