"""The reader's project, a small shop that unittest tests, and the work that scripted agents do on it."""

import json


def unit_tests(module, name, *assertions):
    """A test module that imports `name` from `shop.module`. Each assertion is a call and its value."""
    tests = "".join(
        f"\n    def test_{name}_{number}(self):\n        self.assertEqual({call}, {value!r})\n"
        for number, (call, value) in enumerate(assertions, 1)
    )
    return f"import unittest\n\nfrom shop.{module} import {name}\n\n\nclass Test(unittest.TestCase):{tests}"


def report(term):
    return f"def total(rows):\n    return sum({term} for name, price, quantity in rows)\n"


def work(files, summary="Done.", **more):
    return {"write": files, "result": {"status": "done", "summary": summary, **more}}


FILES = {
    ".gitignore": "__pycache__/\n",
    "shop/__init__.py": "",
    "shop/report.py": report("price"),
    "tests/test_report.py": unit_tests("report", "total", ("total([('tea', 350, 1)])", 350)),
}
GATE = {"name": "test", "run": "python3 -m unittest discover -v -s tests"}

QUANTITY = {
    "shop/report.py": report("price * quantity"),
    "tests/test_quantity.py": unit_tests("report", "total", ("total([('tea', 350, 2)])", 700)),
}
COUNT = {
    "shop/count.py": "def count(rows):\n    return len(rows)\n",
    "tests/test_count.py": unit_tests("count", "count", ("count([1, 2])", 2)),
}
EXPORT = {
    "shop/export.py": """import csv
import io


def to_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows([("name",), *rows])
    return text.getvalue().splitlines()
""",
    "tests/test_export.py": unit_tests(
        "export", "to_csv", ("to_csv([])", ["name"]), ("to_csv([('a,b',)])[1]", '"a,b"')
    ),
}
BOM_QUESTION = {
    "result": {"status": "blocked", "summary": "", "question": "Should the file start with a BOM, for Excel?"}
}


def begin(shop):
    """The project before its owner has met crewline."""
    shop.git("branch", "-m", "main")
    shop.commit(FILES | {".ai/crewline.yaml": None})
    (shop.root / ".ai").rmdir()


def set_up(shop, **settings):
    """The project after the tutorial, but with no sandbox, so that the agent can keep its log of calls."""
    begin(shop)
    usual = {"backend": "claude", "gates": [GATE], "review": "auto", "sandbox": "none"}
    shop.commit({".ai/crewline.yaml": json.dumps(usual | settings)})


def script_the_feature(shop):
    """One question, a spec, a plan of one task, and the docs."""
    question = {"question": "Should the file start with a header row?", "recommendation": "Yes."}
    spec = "# CSV export\n\n## Acceptance criteria\n\n1. It starts with a header\n2. Commas are quoted\n"
    results = {
        "interviewer": [{"status": "ask", **question}, {"status": "done", "summary": "It has a header."}],
        "spec-writer": [{"text": spec}],
        "planner": [{"tasks": [{"id": "export-csv", "title": "Export a report as CSV", "covers": [1, 2]}]}],
    }
    for role, each in results.items():
        shop.script(role, {"": [{"result": result} for result in each]})
    tests = {number: [f"tests/test_export.py::test_to_csv_{number}"] for number in "12"}
    fix = work(QUANTITY, "Multiply by the quantity.")
    shop.script("developer", {"export-csv": [work(EXPORT, "Add to_csv().", tests=tests)], "fix": [fix]})
    shop.script(
        "documenter", {"": [work({"README.md": "A shop, with CSV export\n"}, "Describe the export.")]}
    )
