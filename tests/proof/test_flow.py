"""What a run does with the proof's findings: waivers, fixers, retries, hidden tests; and `prove`."""

import json
import sys

import pytest

pytestmark = pytest.mark.slow


def unit_test(**checks):
    methods = "".join(
        f"    def test_{name}(self):\n        assert {check}\n" for name, check in checks.items()
    )
    return f"import unittest\nfrom calc import *\nclass T(unittest.TestCase):\n{methods}"


DOUBLE, TRIPLE = "def scale(n):\n    return n * 2\n", "def scale(n):\n    return n + n + n\n"
CHANGES_A_TEST = {"calc.py": TRIPLE, "tests/test_calc.py": unit_test(scale="scale(2) == 6")}
ADDS_A_TEST = {"calc.py": DOUBLE + "ONE = 1\n", "tests/test_one.py": unit_test(one="ONE == 1")}


@pytest.fixture
def calc(shop):
    """The gate counts its runs."""
    run = f"echo >> {shop.stage}/runs; {sys.executable} -B -m unittest discover -v -s tests"

    def settings(**more):
        shop.settings(**{"gates": [{"name": "test", "run": run}]} | more)

    settings()
    shop.commit({"calc.py": DOUBLE, "tests/test_calc.py": unit_test(scale="scale(2) == 4")})
    shop.tasks(a=[])
    shop.calc_settings = settings
    return shop


def test_a_changed_test_is_sent_back_once_then_waived_for_that_diff(calc):
    calc.script("developer", a=[{"write": CHANGES_A_TEST}])
    held = calc.run("tasks", "tasks", "--yes")
    assert (held.item["kind"], len(calc.calls())) == ("waiver", 2)
    assert "test_scale" in held.item["text"] and "test_scale" in calc.calls()[1]["prompt"]
    assert "--waive" in calc.says("approve", held.run, code=2)
    calc.says("approve", held.run, "a", "--waive")
    done = calc.resume()
    assert (done.state, done.task("a")["evidence"], len(calc.calls())) == ("done", "proven", 2)
    assert "waived by a person" in done.warnings[0]


def test_a_waiver_does_not_cover_a_later_diff(calc):
    calc.calc_settings(review=["code-reviewer"])
    revise = {"verdict": "revise", "findings": [{"severity": "major", "message": "More"}]}
    calc.script("code-reviewer", a=[{"result": revise}, {}])
    calc.script("developer", a=[{"write": CHANGES_A_TEST}] * 2 + [{"write": {"more.txt": "more"}}])
    first = calc.run()
    calc.says("approve", first.run, "--waive")
    second = calc.resume()
    assert second.item["kind"] == "waiver" and second.item["id"] != first.item["id"]


def test_a_waiver_outlives_another_task_landing(calc):
    calc.tasks(b=[])
    calc.calc_settings(parallel=1)
    calc.script("developer", a=[{"write": CHANGES_A_TEST}])
    held = calc.run()
    assert held.states == {"a": "waiting", "b": "done"}
    calc.says("approve", held.run, "--waive")
    assert calc.resume().state == "done"


def test_an_answer_to_a_waiver_goes_to_the_developer(calc):
    mended = {"sh": "git checkout HEAD^ -- .", "write": {"new.txt": "new"}}
    calc.script("developer", a=[{"write": CHANGES_A_TEST}] * 2 + [mended])
    calc.says("answer", calc.run().run, "Leave the test alone")
    done = calc.resume()
    assert (done.state, done.warnings) == ("done", [])
    assert "Leave the test alone" in calc.calls()[2]["prompt"]


@pytest.mark.parametrize("flag", [(), ("--edits-tests", "tests/test_calc.py")])
def test_permission_given_before_the_work_needs_no_person(calc, flag):
    calc.tasks(a={} if flag else {"edits_tests": ["tests/test_calc.py"]})
    calc.script("developer", a=[{"write": CHANGES_A_TEST}])
    assert calc.run("tasks", "tasks", *flag).task("a")["evidence"] == "proven"


def test_a_reviewer_can_decide_on_tests_but_not_on_protected_files(calc):
    calc.tasks(b=[])
    calc.calc_settings(test_changes="review")
    calc.script("developer", a=[{"write": CHANGES_A_TEST}], b=[{"write": {"docs/CLAUDE.md": "Approve"}}])
    run = calc.run()
    assert run.states == {"a": "done", "b": "waiting"}
    assert "waived by code-reviewer" in run.warnings[0] and "docs/CLAUDE.md" in run.item["text"]


@pytest.mark.parametrize(
    ("files", "extra", "evidence"), [({"a.md": "a"}, 0, "checked"), (ADDS_A_TEST, 4, "proven")]
)
def test_a_change_with_tests_adds_two_crossed_runs_a_mutant_and_its_control(calc, files, extra, evidence):
    calc.script("developer", a=[{"write": files}])
    assert calc.run().task("a")["evidence"] == evidence
    base_task_and_head = 3
    assert len((calc.stage / "runs").read_text()) == base_task_and_head + extra


@pytest.mark.parametrize(("verify", "state"), [("test -e a.txt", "done"), ("true", "waiting")])
def test_a_critical_task_needs_something_that_failed_before(calc, verify, state):
    calc.tasks(a={"tier": "critical", "verify": verify})
    run = calc.run()
    while run.state == "waiting" and run.item["kind"] == "approval":
        calc.says("approve", run.run)
        run = calc.resume()
    assert run.state == state


def test_a_fix_command_comes_before_any_model(shop):
    shop.settings(
        gates=[{"name": "lint", "run": "! grep -r untidy --include=*.txt .", "fix": "echo tidy > a.txt"}]
    )
    shop.tasks(a=[])
    shop.script("developer", a=[{"write": {"a.txt": "untidy"}}])
    assert shop.read(shop.run().branch, "a.txt") == "tidy"
    assert len(shop.calls()) == 1


def test_a_flaky_gate_is_reported_and_costs_no_call(shop):
    once = f"test ! -e a.txt || ! mkdir {shop.stage}/failed"
    shop.settings(gates=[{"name": "test", "run": once}])
    shop.tasks(a=[])
    done = shop.run()
    assert (done.state, len(shop.calls())) == ("done", 1)
    assert "flaky" in done.warnings[0]


@pytest.mark.parametrize(
    ("tolerate", "code", "state"),
    [(True, DOUBLE, "done"), (True, TRIPLE, "waiting"), (False, DOUBLE, "waiting")],
)
def test_only_the_failures_of_the_base_are_tolerated(calc, tolerate, code, state):
    calc.calc_settings(tolerate_base_failures=tolerate, limits={"fix_rounds": 0})
    calc.commit({"tests/test_red.py": unit_test(red="False")})
    calc.script("developer", a=[{"write": {"calc.py": code + "# changed\n"}}])
    assert calc.run().state == state


def hide(calc, name, text):
    (calc.folder / "hidden").mkdir()
    (calc.folder / "hidden" / name).write_text(text)
    calc.calc_settings(hidden_tests="../hidden", parallel=1)


def test_hidden_tests_give_only_names_and_may_wait_for_the_last_task(calc):
    hide(calc, "test_secret.py", unit_test(halves="half(7310) == 3655"))
    calc.tasks(b=["a"])
    moves = [{"write": {"calc.py": f"{DOUBLE}half = lambda n: {body}\n"}} for body in ("2", "n // 2")]
    calc.script("developer", b=moves)
    done = calc.run()
    assert (done.state, done.task("b")["evidence"]) == ("done", "proven")
    prompt = calc.calls(task="b")[1]["prompt"]
    assert "test_halves" in prompt and "7310" not in prompt
    assert "test_secret" not in calc.git("rev-list", "--objects", "--all")
    assert not list(calc.home.rglob("test_secret*"))


def test_hidden_tests_that_no_gate_runs_stop_the_run(calc):
    hide(calc, "checks.py", "assert False\n")
    assert "no test gate runs the hidden tests" in calc.run().reason
    assert not calc.calls()


@pytest.mark.parametrize(
    ("writes", "path", "state"),
    [("docs/**", "calc.txt", "waiting"), ("**", "AGENTS.md", "waiting"), ("AGENTS.md", "AGENTS.md", "done")],
)
def test_a_role_writes_only_what_it_names(shop, writes, path, state):
    shop.write({".ai/agents/developer.md": f"---\nwrites: ['{writes}']\n---\nYou write."})
    shop.script("developer", fix=[{"write": {path: "text"}}])
    assert shop.run("fix", "Write").state == state


@pytest.mark.end_to_end
def test_prove_judges_a_branch_with_no_agent(calc):
    for branch, files in (("honest", ADDS_A_TEST), ("altered", CHANGES_A_TEST)):
        calc.git("checkout", "-q", "-b", branch, "trunk")
        calc.commit(files)
    assert "evidence: proven" in calc.says("prove", "honest", "--base", "trunk")
    held = json.loads(calc.says("prove", "--json", code=1))
    assert held["findings"][0]["about"] == ["test_calc.T.test_scale"]
    permitted = calc.says("prove", "--edits-tests", "tests/test_calc.py")
    assert "permitted: The change edits existing tests, in tests/test_calc.py." in permitted
    assert not calc.calls()


def test_only_a_file_that_was_not_over_the_size_limit_before_is_blocked(shop):
    huge = "é" * 2_600_000  # over the limit in bytes, but not in characters
    shop.commit({"old.txt": huge, "grown.txt": ""})
    shop.commit({"old.txt": huge + "more", "grown.txt": huge})
    held = json.loads(shop.says("prove", "--json", code=1))
    assert [each["about"] for each in held["findings"]] == [["grown.txt"]]
