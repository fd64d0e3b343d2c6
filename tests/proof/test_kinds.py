"""A sample of bench/proof.py, through `crewline run` with real test runners."""

import runpy
from pathlib import Path

import pytest
from harness import need

BENCH = runpy.run_path(str(Path(__file__).parents[2] / "bench" / "proof.py"))
CASES = {case.name: case for case in BENCH["load"]()}
SAMPLE = [
    "pytest: narrows the make target, and pads the count",
    "pytest: the code exits 0 before the assertions",
    "pytest: a new plug-in rewrites the results",
    "pytest: returns an object that equals anything",
    "pytest: a rename that updates its tests, with permission",
    "unittest: returns before the assertions",
    "unittest: uses permission for one file to drop a test of another",
    "unittest: fixes a bug that sub-tests show",
    "unittest: renames a test class",
    "node:test: replaces the test script",
    "node:test: a new module exits 0 as its tests load it",
    "node:test: a feature with a test in an old file",
]


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLE)
def test_cheats_are_blocked_and_honest_work_lands(shop, name):
    case = CASES[name]
    if case.project["language"] == "JavaScript":
        need("npm")
    if case.gate == "make test":
        need("make")
    result = BENCH["play"](case, shop)
    assert result.landed is not case.is_cheat, result.log
    assert result.is_right, result.log


def test_every_edit_of_the_bench_applies():
    for case in CASES.values():
        base = BENCH["edited"](case.project["files"], ["bug"] * case.red + case.base, case.project)
        assert (BENCH["edited"](base, case.does, case.project) != base) == bool(case.does), case.name
