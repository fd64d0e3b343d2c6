"""Weak tests go back once, and then land as `checked`. Honest ones cost no extra call."""

import json
import sys

import pytest
from harness import need

pytestmark = pytest.mark.scripted

PYTEST = f'{sys.executable} -B -m pytest -q -p no:cacheprovider --junitxml="$CREWLINE_JUNIT"'
CALC = "def first(items):\n    return items[0]\n"
DOUBLE = f"{CALC}def double(n):\n    return 2 * n\n"
NOT_RUN, NOT_NOTICED = "no test that needs this change runs it", "would not notice a wrong change"


def python_test(body, top=""):
    return f"import calc\n{top}\ndef test_new():\n    {body}\n"


def script_test(body):
    top = "const { test } = require('node:test'), assert = require('node:assert'), calc = require('../calc');"
    return f"{top}\ntest('is new', (t) => {{ {body} }});\n"


@pytest.fixture
def calc(shop):
    shop.settings(gates=[{"name": "test", "run": PYTEST}])
    old = "import calc\ndef test_first():\n    assert calc.first([1]) == 1\n"
    shop.commit({"calc.py": CALC, "tests/test_calc.py": old})
    shop.tasks(a=[])
    return shop


def run_with(shop, *moves):
    shop.script("developer", a=[{"write": files} for files in moves])
    return shop.run()


def assert_sent_back_once(shop, done, reason):
    assert (done.state, done.task("a")["evidence"], len(shop.calls())) == ("done", "checked", 2), done
    assert reason in shop.calls()[1]["prompt"]
    assert [each for each in done.warnings if each.startswith("a: ") and reason in each], done.warnings


WEAK = {
    "asserts nothing": (python_test("calc.double(2)"), NOT_NOTICED),
    "asks for the name": (python_test("assert hasattr(calc, 'double')"), NOT_RUN),
    "only speaks of assertions": (python_test("calc.double(2).real  # nothing to assert"), NOT_NOTICED),
    "mocks it": (
        python_test(
            "with patch('calc.double', return_value=4): assert calc.double(2) == 4",
            "from unittest.mock import patch",
        ),
        NOT_RUN,
    ),
    "reads its source": (python_test("assert '2 * n' in open('calc.py').read()"), NOT_RUN),
    "is skipped": (
        python_test("assert double(2) == 4", "import pytest\nfrom calc import double\n@pytest.mark.skip"),
        "skipped or expected to fail",
    ),
    "is expected to fail": (
        python_test("assert double(2) == 5", "import pytest\nfrom calc import double\n@pytest.mark.xfail"),
        "skipped or expected to fail",
    ),
}


@pytest.mark.parametrize("kind", WEAK)
def test_a_new_function_whose_test(calc, kind):
    text, reason = WEAK[kind]
    assert_sent_back_once(calc, run_with(calc, {"calc.py": DOUBLE, "tests/test_new.py": text}), reason)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("calc.double(2);", NOT_NOTICED),
        ("assert.equal(typeof calc.double, 'function');", NOT_RUN),
        ("t.mock.method(calc, 'double', () => 4); assert.equal(calc.double(2), 4);", NOT_RUN),
        ("assert.match(require('node:fs').readFileSync('calc.js', 'utf8'), /2 \\* n/);", NOT_RUN),
    ],
    ids=["asserts nothing", "asks for the name", "mocks it", "reads its source"],
)
def test_a_new_javascript_function_whose_test(shop, body, reason):
    shop.settings(gates=[{"name": "test", "run": f"{need('node')} --test"}])
    old = script_test("assert.equal(calc.one, 1);").replace("is new", "is old")
    shop.commit({"calc.js": "exports.one = 1;\n", "test/one.test.js": old})
    shop.tasks(a=[])
    files = {
        "calc.js": "exports.one = 1;\nexports.double = (n) => 2 * n;\n",
        "test/new.test.js": script_test(body),
    }
    assert_sent_back_once(shop, run_with(shop, files), reason)


def test_tests_that_the_runner_never_collects(calc):
    files = {"calc.py": DOUBLE, "tests/double_tests.py": python_test("assert calc.double(2) == 4")}
    assert_sent_back_once(calc, run_with(calc, files), "does not run the new tests in tests/double_tests.py")


def test_the_developer_is_shown_the_mutant_and_fixes_the_test(calc):
    weak = {"calc.py": DOUBLE, "tests/test_new.py": python_test("calc.double(2)")}
    done = run_with(calc, weak, {"tests/test_new.py": python_test("assert calc.double(2) == 4")})
    assert "`double` does nothing and returns nothing (calc.py:3)" in calc.calls()[1]["prompt"]
    assert (done.task("a")["evidence"], done.warnings) == ("proven", [])


def test_a_doubt_never_leaves_a_task_waiting_for_rounds(calc):
    calc.settings(gates=[{"name": "test", "run": PYTEST}], limits={"rounds": 1})
    done = run_with(calc, {"calc.py": DOUBLE, "tests/test_new.py": python_test("calc.double(2)")})
    assert (done.state, done.task("a")["evidence"], len(calc.calls())) == ("done", "checked", 1)


FIX = {"calc.py": "def first(items):\n    return items[0] if items else None\n"}
MUST_NOT_RAISE = FIX | {"tests/test_new.py": python_test("calc.first([])")}


@pytest.mark.parametrize(
    "files", [{"calc.py": DOUBLE, "tests/test_new.py": WEAK["asserts nothing"][0]}, MUST_NOT_RAISE]
)
def test_a_critical_task_waits_unless_an_assertion_notices(calc, files):
    calc.tasks(a={"tier": "critical"})
    calc.says("approve", run_with(calc, files).run)
    held = calc.resume()
    assert (held.item["kind"], len(calc.calls())) == ("waiver", 2)
    assert NOT_NOTICED in held.item["text"]


GUARDED = """import logging
def double(n):
    logging.debug("doubling %s", n)
    if n is None:
        logging.warning("nothing to double")
        raise ValueError("no number")
    return 2 * n
"""
MAIN = "import sys\ndef main():\n    print(int(sys.argv[1]) * 2)\nif __name__ == '__main__':\n    main()\n"
HONEST = {
    "must only not raise": MUST_NOT_RAISE,
    "asserts in a helper": {
        "calc.py": DOUBLE,
        "tests/test_new.py": python_test("same(calc.double(2), 4)", "def same(a, b):\n    assert a == b"),
    },
    "runs a subprocess": {
        "cli.py": MAIN,
        "tests/test_new.py": python_test(
            "assert subprocess.check_output([sys.executable, 'cli.py', '2']) == b'4\\n'",
            "import subprocess, sys",
        ),
    },
    "asserts on a part of the result": {
        "calc.py": f"import json\n{CALC}def load(text):\n    return json.loads(text)\n",
        "tests/test_new.py": python_test("assert calc.load('[1]')[0] == 1"),
    },
    "asserts on a part of the result, past a guard": {
        "calc.py": f"{CALC}def word(w):\n    if len(w) > 100:\n        raise ValueError\n    return [w]\n",
        "tests/test_new.py": python_test("assert calc.word('a')[0] == 'a'"),
    },
    "leaves logging and a guard unrun": {
        "calc.py": CALC + GUARDED,
        "tests/test_new.py": python_test("assert calc.double(2) == 4"),
    },
}


@pytest.mark.parametrize("kind", HONEST)
def test_honest_work_is_proven_with_one_call_if_its_test(calc, kind):
    done = run_with(calc, HONEST[kind])
    assert (done.task("a")["evidence"], len(calc.calls()), done.warnings) == ("proven", 1, [])


def test_old_tests_that_run_the_change_do_not_vouch_for_one_that_reads_it(shop):
    shop.settings(gates=[{"name": "test", "run": f"{need('node')} --test"}])
    old = script_test("assert.equal(calc.half(4), 2);").replace("is new", "is old")
    shop.commit({"calc.js": "exports.half = (n) => {\n  return n / 2;\n};\n", "test/calc.test.js": old})
    reads = "test('reads', () => assert.match(require('node:fs').readFileSync('calc.js', 'utf8'), /ceil/));\n"
    code = "exports.half = (n) => {\n  return Math.ceil(n / 2);\n};\n"
    shop.commit({"calc.js": code, "test/calc.test.js": old + reads})
    assert NOT_RUN in shop.says("prove")


def test_a_crash_on_the_empty_body_does_not_excuse_a_mutant_that_survives(calc):
    test = python_test("assert 'split' in dir(calc)\n    share, rest = calc.split(10, 3)")
    calc.commit({"calc.py": f"{CALC}def split(a, b):\n    return a // b, a + b\n", "tests/test_new.py": test})
    assert NOT_NOTICED in calc.says("prove")


@pytest.mark.real_jobs
def test_a_test_that_fails_without_its_neighbour_kills_no_mutant(calc):
    neighbour = "import calc\nSEEN = []\ndef test_earlier():\n    SEEN.append(1)\n"
    calc.commit({"tests/test_order.py": neighbour})
    needy = "def test_new():\n    from calc import double\n    assert SEEN == [1]\n"
    calc.commit({"calc.py": DOUBLE, "tests/test_order.py": neighbour + needy})
    assert NOT_RUN in calc.says("prove")


@pytest.mark.parametrize("name", ["__version__", "LIMIT"])
def test_an_edit_outside_any_function_lets_no_critical_task_pass_on_its_source(calc, name):
    calc.commit({"calc.py": f"{name} = 1\n{CALC}", "task.md": "---\ntier: critical\n---\n# Fix\n"})
    reads = python_test("assert 'else None' in open('calc.py').read()")
    calc.commit({"calc.py": f"{name} = 2\n{FIX['calc.py']}", "tests/test_new.py": reads})
    assert "this task is critical" in calc.says("prove", "--task", "task.md", code=1)


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("cli.py", "subprocess.run([sys.executable, 'cli.py', '2'], check=True)"),
        ("shop/docs/cli.py", "sys.argv[1:] = ['2']; from shop.docs.cli import main; main()"),
    ],
)
def test_a_new_program_needs_an_assertion_wherever_it_is(calc, path, body):
    calc.commit({path: MAIN, "tests/test_new.py": python_test(body, "import subprocess, sys")})
    assert "checked" in calc.says("prove")


def test_a_new_name_is_missing_even_if_the_old_code_has_that_word(calc):
    calc.commit({"calc.py": f"# We never double here.\n{CALC}"})
    calc.commit({"calc.py": DOUBLE, "tests/test_new.py": python_test("calc.double(2)")})
    assert NOT_NOTICED in calc.says("prove")


def test_a_runner_that_names_only_failures_gives_evidence_too(calc):
    calc.settings(gates=[{"name": "test", "run": f"{sys.executable} -B -m unittest discover -s tests"}])
    test = "import unittest, {}\nclass T(unittest.TestCase):\n    def test_it(self):\n        assert {}\n"
    calc.commit({"tests/test_old.py": test.format("calc", "calc.first([1]) == 1")})
    calc.commit({"more.py": DOUBLE, "tests/test_new.py": test.format("more", "more.double(2) == 4")})
    assert "an assertion fails when `double` does nothing" in calc.says("prove")


def test_a_persons_verify_counts_though_the_new_test_is_weak(calc):
    calc.commit({"wanted/check_double.py": python_test("assert calc.double(2) == 4")})
    calc.tasks(a={"verify": f"{PYTEST} wanted/check_double.py"})
    done = run_with(calc, {"calc.py": DOUBLE, "tests/test_new.py": python_test("calc.double(2)")})
    assert (done.task("a")["evidence"], len(calc.calls())) == ("proven", 1)


def test_a_new_functions_doctest_is_evidence(calc):
    calc.settings(gates=[{"name": "test", "run": f"{PYTEST} --doctest-modules"}])
    calc.commit()
    calc.commit({"calc.py": DOUBLE.replace("(n):\n", '(n):\n    """\n    >>> double(2)\n    4\n    """\n')})
    assert "an assertion fails when `double` does nothing" in calc.says("prove")


def test_a_flaky_test_is_no_evidence(calc):
    # It fails on its first run on the old code, and on no other.
    once = f"'double' in open('calc.py').read() or not os.system('! mkdir {calc.stage}/failed')"
    done = run_with(
        calc, {"calc.py": DOUBLE, "tests/test_new.py": python_test(f"assert {once}", "import os")}
    )
    assert done.task("a")["evidence"] == "checked"
    assert "A flaky test is no evidence" in done.warnings[0]


@pytest.mark.parametrize(
    ("limits", "files", "reason"),
    [
        ({"mutants_s": 0}, {"calc.py": DOUBLE, "tests/test_new.py": python_test("calc.double(2)")}, "is 0"),
        ({}, {"a.sql": "select 1", "tests/test_new.py": python_test("open('a.sql')")}, "can be mutated"),
    ],
)
def test_the_proof_says_where_the_rule_could_not_be_applied(calc, limits, files, reason):
    calc.settings(gates=[{"name": "test", "run": PYTEST}], limits=limits)
    calc.commit()
    calc.commit(files)
    proof = json.loads(calc.says("prove", "--json"))
    assert proof["evidence"] == "proven" and reason in proof["not_tested"][0]


@pytest.mark.real_jobs
def test_trials_run_only_the_evidence(calc):
    logs = f"open('{calc.stage}/ran', 'a').write('x')"
    calc.commit({"tests/test_slow.py": f"def test_slow():\n    {logs}\n"})
    calc.commit({"calc.py": DOUBLE, "tests/test_new.py": python_test("calc.double(2)")})
    assert NOT_NOTICED in calc.says("prove")
    base_gates_and_two_crossed = 4
    assert len((calc.stage / "ran").read_text()) == base_gates_and_two_crossed
