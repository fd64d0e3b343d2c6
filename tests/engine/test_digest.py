import pytest
from digest_kills import kill_and_resume


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3, 4, 5, 6])
def test_each_effect_happens_once_wherever_the_run_is_killed(shop, seed):
    assert kill_and_resume(shop, seed)[2] in ("done", "found")
