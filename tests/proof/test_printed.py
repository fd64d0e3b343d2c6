import pytest

from crewline.jobs.printed_tests import read_printed, without_passes

PYTEST = """=== short test summary info ===
PASSED t/test_a.py::test_a[x - y]
FAILED t/test_a.py::test_b - assert 1 == 2
ERROR t/test_c.py
1 failed, 1 passed, 1 skipped, 1 error in 0.02s
"""
UNITTEST = """test_a (t.T.test_a)
Its docstring. ... it prints
ok
test_b (t.T.test_b) ...\x20
  test_b (t.T.test_b) [1] ... FAIL
test_c (t.T.test_c) ... skipped 'no'
FAIL: test_b (t.T.test_b) [1]
FAIL: test_b (t.T.test_b) [2]
Ran 3 tests in 0.001s

FAILED (failures=2, skipped=1)
"""
GO = """=== RUN   TestA
no newline--- PASS: TestA (0.00s)
    --- PASS: TestA/one (0.00s)
PASS
ok  \ta/shop\t0.002s
ok  \ta/quits\t0.001s
FAIL\ta/tax [build failed]
"""
JEST = """FAIL src/a.test.js (5.1 s)
  cart
    ✓ sums (3 ms)
    ○ skipped later
  ✕ labels (1 ms)

  ● labels

FAIL src/b.test.js
  ● Test suite failed to run

Tests:       1 failed, 1 skipped, 1 passed, 3 total
"""
NODE = """✔ sums (1.2ms)
✖ labels (0.3ms)
\u2139 pass 1
✖ failing tests:
✖ labels (0.3ms)
"""


@pytest.mark.parametrize(
    ("log", "cases"),
    [
        (
            PYTEST,
            "passed t/test_a.py::test_a[x - y]|failed t/test_a.py::test_b|broken t/test_c.py|skipped ",
        ),
        (UNITTEST, "passed t.T.test_a|failed t.T.test_b|skipped t.T.test_c"),
        ("..\nRan 2 tests in 0.0s\n\nOK\n", "passed |passed "),
        (GO, "passed TestA|passed TestA[one]|broken a/tax|skipped a/quits"),
        (
            JEST,
            "passed src/a.test.js > cart > sums|failed src/a.test.js > labels"
            "|skipped src/a.test.js > cart > later|broken src/b.test.js",
        ),
        (" FAIL  a.ts > sums\n      Tests  1 failed | 1 passed (2)\n", "passed |failed a.ts > sums"),
        (NODE, "passed sums|failed labels"),
        (
            "ok 1 - sums\nnot ok 2 - later # TODO\nnot ok 3 - a.js\n# pass 1\n",
            "passed sums|skipped later|broken a.js",
        ),
        ("test a::b ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored\n", "passed a::b"),
        ("error: could not compile `shop` (lib test)\n", "broken "),
        (
            "  ✔ sums\n  1) labels\n\n  1 passing (2ms)\n  1 failing\n\n  1) cart\n",
            "passed sums|failed labels",
        ),
        (
            "1) T::testA\nTests: 3, Assertions: 2, Failures: 1, Risky: 1.\n",
            "passed |failed T::testA|skipped ",
        ),
        (
            "[INFO] Tests run: 1, Failures: 0, Time elapsed: 1 s\n[INFO] Tests run: 1, Failures: 0\n",
            "passed ",
        ),
    ],
)
def test_each_runner_is_read(log, cases):
    assert [f"{case.ending} {case.name}" for case in read_printed(log).cases] == cases.split("|")


@pytest.mark.parametrize("log", ["", "all 3 tests passed", "PASSED t.py::test_a\n", "ok 1 - sums\n"])
def test_nothing_counts_before_the_summary(log):
    assert read_printed(log) is None


def test_an_agent_is_shown_the_failures():
    assert without_passes(PYTEST) == PYTEST.replace("PASSED t/test_a.py::test_a[x - y]\n", "")
