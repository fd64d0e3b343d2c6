"""Each criterion is traced to its tests, and what was not tested is said."""

import json
import sys

import pytest

from crewline.model.contracts import WorkResult
from crewline.model.inventory import Case, Ending, Inventory
from crewline.proof.criteria import traced

GATES = [{"name": "test", "run": f"{sys.executable} -B -m unittest discover -v -s tests"}]
OLD = """import unittest, calc
class T(unittest.TestCase):
    def test_one(self):
        assert calc.one() == 1
    @unittest.skip("the extension is not built")
    def test_built(self):
        assert False
"""
NEW = """import unittest, calc
class U(unittest.TestCase):
    def test_two(self):
        assert calc.two() == 2
"""
CALC = "def one():\n    return 1\n"
CHANGE = {"calc.py": f"{CALC}def two():\n    return 2\n", "tests/test_two.py": NEW}
TASK = "# A\n## Acceptance criteria\n" + "".join(
    f"- {each}\n" for each in ("Two", "One", "Built", "Made up", "Fast")
)
NAMED = {
    "1": ["tests/test_two.py::U::test_two"],
    "2": ["tests/test_calc.py::test_one"],
    "3": ["tests/test_calc.py::T::test_built"],
    "4": ["tests/test_calc.py::test_nothing"],
}
STATES = ["proven", "checked", "untested", "untested", "untested"]
SKIPPED = '1 of 3 tests was skipped. The runner says: "the extension is not built" (1).'


@pytest.fixture
def calc(shop):
    shop.settings(gates=GATES, review=["spec-reviewer"])
    shop.commit({"calc.py": CALC, "tests/test_calc.py": OLD, "tasks/a.md": TASK})
    return shop


@pytest.mark.scripted
def test_reviewers_the_json_and_the_report_get_each_criterions_tests(calc):
    calc.script("developer", a=[{"write": CHANGE, "result": {"status": "done", "tests": NAMED}}])
    done = calc.run()
    criteria = done.task("a")["criteria"]
    assert criteria[0] == {"text": "Two", "state": "proven", "tests": NAMED["1"]}
    assert [each["state"] for each in criteria] == STATES
    assert done.warnings == [
        'a: Criterion 3, "Built", is untested: tests/test_calc.py::T::test_built was skipped '
        "(the extension is not built).",
        'a: Criterion 4, "Made up", is untested: no gate ran a test named tests/test_calc.py::test_nothing.',
    ]
    assert "\n3. Built\n" in calc.calls("developer")[0]["prompt"]
    review = calc.calls("spec-reviewer")[0]["prompt"]
    assert SKIPPED in review and 'Criterion 5, "Fast", is untested' in review
    report = calc.says("report")
    assert SKIPPED in report and "Of 5: 1 proven, 1 checked, 3 untested." in report
    assert "| met |" not in report and "a reviewer's word" in report
    assert "not tested: a: No test is known to show criteria 3, 4, 5." in calc.says("status")


def test_prove_traces_criteria_too_and_writes_markdown(calc):
    calc.commit(CHANGE)
    options = ["--task", "tasks/a.md", *(f"--shows={number}={tests[0]}" for number, tests in NAMED.items())]
    proof = json.loads(calc.says("prove", *options, "--json"))
    assert ([each["state"] for each in proof["criteria"]], proof["not_tested"]) == (STATES, [SKIPPED])
    summary = calc.says("prove", *options, "--markdown")
    assert summary.startswith("# Proof: `HEAD` passes, with evidence: proven")
    assert "| Two | proven | tests/test_two.py::U::test_two |" in summary and SKIPPED in summary
    assert "criteria 1 to 5" in calc.says("prove", "--task", "tasks/a.md", "--shows", "6=x", code=2)
    assert "needs --task" in calc.says("prove", "--shows", "1=x", code=2)


def test_an_empty_test_is_no_evidence_though_its_file_did_not_load(calc):
    tests = NEW.replace("calc", "more") + "    def test_empty(self):\n        pass\n"
    calc.commit({"more.py": "def two():\n    return 2\n", "tests/test_two.py": tests})
    shows = ["--shows=1=test_two", "--shows=2=test_empty"]
    proof = json.loads(calc.says("prove", "--task", "tasks/a.md", *shows, "--json"))
    assert [each["state"] for each in proof["criteria"][:2]] == ["proven", "checked"]


def test_init_counts_the_skipped_tests(calc):
    calc.commit({".ai/crewline.yaml": None})
    calc.env["PATH"] = f"{sys.executable.rpartition('/')[0]}:{calc.env['PATH']}"
    said = calc.says("init", may_write=[".ai/crewline.yaml"])
    assert '1 of 2 tests was skipped. The runner says: "the extension is not built"' in said


@pytest.mark.parametrize(
    ("named", "as_run"),
    [
        ("tests/test_a.py::test_x", "tests.test_a::test_x"),
        ("tests/test_a.py::T::test_x", "tests.test_a.T::test_x[1-2]"),
        ("./tests/test_a.py::test_x", "tests/test_a.py::test_x"),
        ("test/a.test.js::quotes commas", "test/a.test.js > export > quotes commas"),
        ("test/a.test.js::export quotes commas", "test/a.test.js > export > quotes commas"),
        ("test/a.test.js::quotes commas", "test::quotes commas"),
        ("shop_test.go::TestTotal", "example.com/shop::TestTotal"),
        ("src/lib.rs::tests::adds", "tests::adds"),
        ("TotalTest#adds", "shop.TotalTest::adds"),
        ("tests/TotalTest.php::testAdds", "Tests.TotalTest::testAdds"),
    ],
)
def test_a_test_is_found_by_the_name_that_a_developer_gives_it(named, as_run):
    now = Inventory(cases=[Case(name=as_run, ending=Ending.PASSED)])
    assert traced(["It works"], {"1": [named]}, now, [])[0].state == "checked"


@pytest.mark.parametrize(
    ("named", "state"),
    [
        ("tests/test_a.py::T::test_x[empty]", "proven"),
        ("tests/test_a.py::T::test_x[long]", "checked"),
        ("tests/test_a.py::test_x", "proven"),
        ("tests/test_a.py::Other::test_x", "untested"),
        ("tests/test_a.py", "untested"),
    ],
)
def test_a_criterion_is_not_proven_by_a_neighbour(named, state):
    ends = {"test_x[empty]": Ending.PASSED, "test_x[long]": Ending.PASSED, "test_y": Ending.SKIPPED}
    now = Inventory(cases=[Case(name=f"tests.test_a.T::{name}", ending=end) for name, end in ends.items()])
    assert traced(["It works"], {"1": [named]}, now, [now.cases[0].name])[0].state == state


def test_a_test_of_the_same_title_in_another_file_proves_nothing():
    names = ["tests.test_a::test_x", "tests.test_b::test_x"]
    now = Inventory(cases=[Case(name=name, ending=Ending.PASSED) for name in names])
    named = {
        "1": ["tests/test_a.py::test_x"],
        "2": ["tests/test_b.py::test_x"],
        "3": ["tests/test_c.py::test_x"],
    }
    states = [each.state for each in traced("abc", named, now, names[1:])]
    assert states == ["checked", "proven", "untested"]


@pytest.mark.parametrize(
    ("given", "read"), [(None, {}), (["a"], {}), ({1: "a", "2": None}, {"1": ["a"], "2": []})]
)
def test_tests_in_another_shape_cost_no_call_to_repair(given, read):
    assert WorkResult.model_validate({"status": "done", "tests": given}).tests == read
