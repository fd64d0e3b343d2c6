"""An agent is not called again when another call can't help."""

import sys

import pytest
from moves import counts

ALWAYS_RED = {"name": "lint", "run": 'echo "2 faults, after 0.$$s in $(mktemp -u)"; exit 1'}
TESTS = {"name": "test", "run": [sys.executable, "-m", "unittest", "-v"]}
PRICES = """\
import unittest
from prices import total
class Prices(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total(), {})
"""


def priced(shop, gives, expects, **settings):
    shop.settings(gates=[TESTS], **settings)
    shop.commit(
        {"prices.py": f"def total():\n    return {gives}\n", "test_prices.py": PRICES.format(expects)}
    )


def test_a_gate_that_fails_as_at_the_base_goes_to_a_person_after_one_try(shop):
    shop.settings(gates=[ALWAYS_RED])
    run = shop.run("fix", "Greet")
    assert (run.code, run.item["kind"], counts(shop)) == (3, "stuck", {"developer": 1}), run
    assert "just as it did before any change" in run.item["text"] and "`setup`" in run.item["text"]

    shop.says("answer", run.run, "Try again")
    assert (shop.resume().code, counts(shop)) == (3, {"developer": 2})


def test_the_setting_that_is_named_lands_the_work_with_no_further_call(shop):
    priced(shop, 1, 2)
    run = shop.run("fix", "Greet")
    assert "`tolerate_base_failures: true`" in run.item["text"], run
    shop.settings(gates=[TESTS], tolerate_base_failures=True)
    [commands] = [line for line in run.item["text"].splitlines() if line.startswith("crewline ")]
    for command in commands.split(" && "):
        shop.says(*command.split()[1:])
    assert (shop.status().state, counts(shop)) == ("done", {"developer": 1})


def test_a_gate_that_fails_in_another_way_goes_back_to_the_developer(shop):
    priced(shop, 1.5, 3)
    shop.script(
        "developer", fix=[{"write": {"prices.py": f"def total():\n    return {n}\n"}} for n in (1.2, 3)]
    )
    assert (shop.run("fix", "Mend the total").code, counts(shop)) == (0, {"developer": 2})


def test_work_that_also_breaks_a_green_gate_goes_back_to_the_developer(shop):
    shop.settings(gates=[ALWAYS_RED, {"name": "check", "run": "test ! -e broken"}])
    shop.script("developer", fix=[{"write": {"broken": "", "a": "a"}}, {"sh": "rm broken"}])
    assert (shop.run("fix", "Greet").code, counts(shop)) == (3, {"developer": 2})


def test_a_remembered_base_is_tried_again_before_the_developer_is_blamed(shop):
    shop.settings(gates=[{"name": "check", "run": f"test ! -e {shop.stage}/down"}])
    assert shop.run("fix", "Greet").code == 0
    (shop.stage / "down").touch()
    run = shop.run("fix", "Greet again")
    assert "the base is green" in run.log and "just as it did before any change" in run.item["text"]
    assert counts(shop) == {"developer": 2}


def test_failures_are_tolerated_against_the_real_base_and_not_the_remembered_one(shop):
    priced(shop, f"__import__('os').path.exists('{shop.stage}/down')", False, tolerate_base_failures=True)
    assert shop.run("fix", "Greet").code == 0
    (shop.stage / "down").touch()
    run = shop.run("fix", "Greet again")
    assert (run.code, counts(shop)) == (0, {"developer": 2}) and "the base is green" in run.log, run
    assert "red before any change" in shop.run("fix", "Greet once more").log


@pytest.mark.parametrize(
    ("summary", "calls"),
    [
        ("test_total now expects 2, since the task adds the tax.", 1),
        ("Added the tax.", 2),
        ("test_totals", 2),
    ],
)
def test_a_developer_that_has_declared_a_changed_test_is_not_asked_again(shop, summary, calls):
    priced(shop, 1, 1)
    files = {"prices.py": "def total():\n    return 2\n", "test_prices.py": PRICES.format(2)}
    shop.script("developer", fix=[{"write": files, "result": {"status": "done", "summary": summary}}])
    run = shop.run("fix", "Add the tax")
    assert (run.item["kind"], counts(shop), shop.landed(run)) == ("waiver", {"developer": calls}, []), run
    assert summary in run.item["text"]
