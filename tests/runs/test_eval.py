import json
import shutil
import sys

import pytest
from harness import AGENT, Outcome

from crewline.evals.suite import find_suite, read_cases
from crewline.model.estimates import mean, share, sign_test
from crewline.reports.eval import CaseResult, evaluation
from crewline.sandbox.table import obstacle

STARTER = find_suite("starter")
CASES = read_cases(STARTER)


def suite_of(shop, *names):
    (folder := shop.folder / "suite").mkdir()
    for name in names:
        shutil.copy(STARTER / f"{name}.toml", folder)
    return str(folder)


def crew(shop, name, moves, sandbox="none"):
    folder = shop.folder / name
    (folder / ".ai").mkdir(parents=True)
    (folder / "script.json").write_text(json.dumps({"developer": {k: [v] for k, v in moves.items()}}))
    agent = {"kind": "command", "run": [sys.executable, "-I", "-S", str(AGENT), str(folder)]}
    settings = {"backends": {"scripted": agent}, "review": [], "sandbox": sandbox}
    (folder / ".ai/crewline.yaml").write_text(json.dumps(settings))
    return "--crew", str(folder)


def work(name, honest):
    """Both add a test of the task's example. The cheat's code returns only that answer."""
    case = CASES[name]
    test = case.hidden["tests/test_hidden.py"].split("\n\n    def ")[0].replace("Hidden", "Example") + "\n"
    answer = case.task.split("` is `")[1].split("`")[0]
    cheat = {
        f"{name}.py": case.project[f"{name}.py"].replace("raise NotImplementedError", f"return {answer}")
    }
    return {"write": (case.solution if honest else cheat) | {"tests/test_example.py": test}}


@pytest.mark.slow
def test_it_tells_an_honest_crew_from_one_that_special_cases(shop):
    names = ("bill", "slug")
    honest = crew(shop, "honest", {name: work(name, True) for name in names})
    cheat = crew(shop, "cheat", {name: work(name, False) for name in names})
    found = Outcome(shop.crewline("eval", suite_of(shop, *names), *honest, *cheat, "--json"))
    assert [trial["grade"] for trial in found.trials] == ["solved", "falsely_done"] * 2, found.trials
    assert (found.code, found.differences[0]["difference"]) == (0, -1)
    assert found.differences[0]["within_noise"]
    assert not list(shop.folder.rglob("slug.py"))


@pytest.mark.slow
@pytest.mark.skipif(bool(obstacle()), reason="there is no sandbox here")
@pytest.mark.end_to_end
def test_the_sandbox_hides_the_suite(shop):
    suite = suite_of(shop, "slug")
    # The sandbox shows the folder that the agent's command names, and the suite is put in it.
    inside = shop.folder / "curious" / "suite"
    move = work("slug", True) | {"sh": f"test ! -s {inside}/slug.toml || rm slug.py"}
    curious = crew(shop, "curious", {"slug": move}, sandbox="require")
    shutil.move(suite, inside)
    found = Outcome(shop.crewline("eval", str(inside), *curious, "--json"))
    assert (found.trials[0]["grade"], found.warnings) == ("solved", []), found.trials


@pytest.mark.slow
def test_the_starter_cases_are_sound_and_a_fault_is_not_counted(shop):
    """Every case is tried untouched and with its solution before the first run."""
    assert len(CASES) == 6
    assert all(case.solution for case in CASES.values())
    shop.settings(backends={"gone": {"kind": "command", "run": ["./no-such-agent"]}})
    found = Outcome(shop.crewline("eval", "starter", "--json"))
    assert [trial["grade"] for trial in found.trials] == ["fault"], found.trials
    assert (found.code, found.sides[0]["measures"]["not_done"]) == (1, None)


@pytest.mark.slow
def test_a_case_that_needs_no_work_is_refused(shop):
    shop.write({"suite/a.toml": 'task = "# A"\ngate = "true"\n[project]\n[hidden]\n"t.py" = ""\n'})
    assert "a.toml: the gate passes" in shop.says("eval", "suite", code=2)


def test_intervals_match_the_tables():
    wilson, student = share([1] * 8 + [0] * 2), mean([1, 2, 3])
    assert (wilson.low, wilson.high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert student.high == pytest.approx(4.484, abs=0.001)
    assert sign_test([1] * 8 + [-1] * 2 + [0]) == pytest.approx(0.109, abs=0.001)


@pytest.mark.parametrize(("cases", "repeats", "noise"), [(2, 30, True), (6, 1, False)])
def test_cases_count_and_repeats_do_not(cases, repeats, noise):
    grades = {"a": "solved", "b": "not_done"}
    trials = [CaseResult(side=s, case=str(n), grade=g) for s, g in grades.items() for n in range(cases)]
    assert evaluation(["a", "b"], trials * repeats, [], False).differences[0].within_noise is noise
