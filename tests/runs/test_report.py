"""The report in Markdown."""

import re

import pytest
from markdown_it import MarkdownIt

from crewline.runs.amend import amend, spec_of
from crewline.runs.project import Project

pytestmark = pytest.mark.scripted

AWKWARD = "A | b <img src=x> `c|d` **e** [f](g) \\| `<i>` &amp; _h_"
WORKFLOW = """
steps:
  - {id: spec, agent: spec-writer}
  - {id: plan, agent: planner, until: [covers: "{{ steps.spec.criteria }}"]}
  - {id: build, tasks: "{{ steps.plan.tasks }}"}
"""
UNTESTED = "<strong>untested</strong>: no test was named"
BLOCKED = {"result": {"status": "blocked", "question": "How?"}}


def rendered(report):
    return MarkdownIt("commonmark").enable("table").render(report)


def criteria(report):
    body = rendered(report).partition("<tbody>")[2].partition("</tbody>")[0]
    return [re.findall("<td>(.*?)</td>", row) for row in body.split("<tr>")[1:]]


def planned(shop, wanted, tasks):
    shop.commit({".ai/workflows/small.yaml": WORKFLOW})
    text = "# Spec\n```\n<script>\n\n## Acceptance criteria\n1. Tea\n"
    shop.script("spec-writer", {"": [{"result": {"text": text, "criteria": wanted, "cost_usd": 0.25}}]})
    shop.script("planner", {"": [{"result": {"tasks": tasks, "cost_usd": 0.5}}]})
    shop.script("developer", b=[BLOCKED])
    return shop.run("small", "<b>Tea</b>")


def test_each_criterion_has_its_task_commit_and_result_and_text_stays_text(shop):
    tasks = [{"id": "a", "title": "<h1>A", "covers": [1, 2]}, {"id": "b", "title": "B", "covers": [2]}]
    landed = planned(shop, [AWKWARD, "Two\nlines"], tasks).task("a")
    report = shop.says("report")
    proof = [landed["commit"][:8], ""]
    assert criteria(report) == [
        [AWKWARD.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"), UNTESTED, "a", *proof],
        ["Two lines", "<strong>not met</strong>: b is waiting", "a, b", *proof],
    ]
    assert not re.search("<(img|script|b>|i>|h1>A|a )", rendered(report))
    assert "## What changed, in the developers' words\n\n- a: " in report
    assert "The gate check" in report and "| $0.75 |" in report
    assert "| planner | 1 | not reported | $0.50 |" in report


def test_an_amended_spec_replaces_the_earlier_one(shop):
    shop.commit({".ai/workflows/small.yaml": WORKFLOW})
    spec = "# Spec\n## Acceptance criteria\n1. Tea\n2. Cups\n"
    tasks = [{"id": "a", "title": "A", "covers": [1]}, {"id": "b", "title": "B", "covers": [2]}]
    shop.script("spec-writer", {"": [{"result": {"text": spec}}]})
    shop.script("planner", {"": [{"result": {"tasks": tasks}}]})
    shop.script("developer", b=[BLOCKED])
    shop.run("small", "Tea")
    project = Project.at(shop.root)
    view = project.view(None)
    assert amend(project, view, spec_of(view), spec.replace("Cups", "Mugs"))
    assert "has not read the new version" in shop.says("report")
    shop.script("planner", {"": [{"result": {"tasks": [{"id": "c", "title": "C", "covers": [2]}]}}]})
    assert shop.resume().state == "done"
    report = shop.says("report")
    assert [row[:3] for row in criteria(report)] == [["Tea", UNTESTED, "a"], ["Mugs", UNTESTED, "c"]]
    assert "Cups" not in report and report.count("### plan") == 1


def test_with_no_spec_the_tasks_criteria_follow_the_waivers_and_warnings(shop):
    shop.settings(protect=["a.txt"])
    shop.commit({"tasks/a.md": "# A\n## Acceptance criteria\n- [ ] Tea\n", "tasks/b.md": "# Cups\n"})
    shop.write({"draft.txt": ""})
    shop.script("developer", b=[BLOCKED])
    run = shop.run().run
    shop.says("approve", run, "a", "--waive")
    shop.says("reject", run, "b")
    assert f"crewline report {run}" in shop.says("resume", code=1)
    report = shop.says("report", run)
    assert re.findall("(?m)^## (.*)", report) == [
        "Needs a person",
        "Waivers",
        "Weak evidence",
        "Not tested",
        "Warnings",
        "What changed, in the developers' words",
        "Criteria",
        "Evidence",
        "Sent back",
        "Cost",
    ]
    assert [row[:3] for row in criteria(report)] == [
        ["Tea", UNTESTED, "a"],
        ["Cups", "<strong>not met</strong>: b failed", "b"],
    ]
