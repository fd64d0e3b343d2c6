"""What the pages of a run and a task say, and the HTML report."""

from datetime import datetime
from pathlib import Path

import pytest
from board import browsing, serving
from moves import feature_crew

from crewline.web import charts

pytestmark = pytest.mark.scripted
TITLES = {
    "path": "Mend " + "src/very_long_folder_" * 4 + "name.py",
    "عربي": "تصدير التقرير إلى ملف CSV مع الفواصل",
    "japanese": "レポートをファイルとして書き出せるようにして、カンマを引用符で囲む",
}
STICKS_OUT = """() => [...document.querySelectorAll("main :is(h1, td, li, summary), .node > *")]
  .filter((each) => {
    const edge = each.closest("foreignObject")?.getBoundingClientRect().right ?? innerWidth;
    return each.getBoundingClientRect().right > edge + 1;
  }).map((each) => each.textContent)"""


def report_of(shop):
    return Path(shop.says("report", "--html").strip())


def costing(usd, **result):
    return [{"write": {f"{usd}.txt": "x"}, "result": {"status": "done", "cost_usd": usd} | result}]


def test_a_task_has_its_own_facts_and_every_title_fits(shop):
    shop.tasks(lost=[], after=["lost"], asks=[], later=["asks"])
    shop.commit({f"tasks/{id_}.md": f"# {title}\n" for id_, title in TITLES.items()})
    question = "Which one?\nThe second line matters."
    shop.script(
        "developer",
        lost=costing(0.25, status="blocked", question="May I?\nIt would drop the table."),
        asks=costing(2, status="blocked", question=question),
    )
    run = shop.run()
    shop.says("reject", run.run, "lost")
    shop.resume()
    with serving(shop) as address, browsing(viewport={"width": 390, "height": 800}) as page:

        def text_of(task):
            page.goto(address.replace("/?", f"/run?run={run.run}&task={task}&"))
            return page.inner_text("main")

        lost = text_of("lost")
        assert "$0.25" in lost and "$2.25" not in lost and "It would drop the table." in lost
        assert "Which one?" not in lost
        assert "Skipped:" in text_of("after") and page.get_by_role("link", name="lost: Build lost").count()
        assert "it needs asks" in text_of("later") and "lost" not in page.inner_text("main")
        assert "Weak evidence" in text_of("japanese") and "Weak evidence" not in lost
        for url in (address.replace("/?", f"/run?run={run.run}&"), report_of(shop).as_uri()):
            page.goto(url)
            assert page.evaluate(STICKS_OUT) == []
        report = page.inner_text("main")
    assert question in report and "asks: developer" in report
    assert f"Written on {datetime.now():%d %b %Y}" in report


def test_the_early_docs_step_is_shown_as_docs(shop):
    feature_crew(shop)
    shop.settings(review="auto")
    shop.script("documenter", {"": [{"write": {"docs/shop.md": "Shop\n"}}]})
    shop.run("feature", "A shop", "--yes")
    rounds = report_of(shop).read_text().partition('id="review-rounds"')[2].partition("</section>")[0]
    assert "<bdi>docs</bdi>" in rounds and "early_docs" not in rounds


def test_a_run_too_large_to_draw_keeps_a_task_that_failed_early(shop, monkeypatch):
    monkeypatch.setattr(charts, "MOST_LANES", 2)
    monkeypatch.setattr(charts, "MOST_NODES", 2)
    shop.settings(parallel=1)
    shop.tasks(a=[], b=[], c=[], d=[], e=[])
    shop.script("developer", a=costing(1, status="blocked", question="May I?"))
    shop.says("reject", shop.run().run, "a")
    shop.resume()
    report = report_of(shop).read_text()
    assert "Build a" in report.partition('id="tasks-failed" open')[2].partition("</details>")[0]
    timeline = report.partition("Who worked when")[2].partition("by role")[0]
    assert 'title="a"' in timeline and 'title="b"' not in timeline
