"""The engine's invariants, on generated workflows with random results, decisions and kills."""

import pytest

from generated.account import account
from generated.cases import generate
from generated.invariants import breaches
from generated.play import play_twice
from generated.repository import repository

QUICK = range(8)
SLOW = [*range(8, 60), 268]  # in the last, an update is reviewed after a task with a note has landed


@pytest.fixture(scope="module")
def made():
    with repository() as made:
        yield made


@pytest.mark.parametrize("seed", [*QUICK, *(pytest.param(seed, marks=pytest.mark.slow) for seed in SLOW)])
def test_the_invariants_hold(made, seed):
    plays = play_twice(made, generate(seed))
    found = breaches(*plays)
    assert not found, "\n".join([*found, "", account(*plays)])


def test_a_user_could_have_written_the_workflows(made):
    """The plays hand `start` a crew that no loader has checked."""
    for seed in range(20):
        case = generate(seed)
        assert made.crew_from_files(case).workflows == made.crew(case).workflows
