"""Every built-in workflow runs to its end, with a scripted crew. These are part of the quick subset."""

import pytest
from built_in import BUILT_IN, CASES, staged

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_workflow_runs_to_its_end(shop, name):
    assert name in CASES, f"The built-in workflow {name} is not run here. Add it to tests/built_in.py."
    case = CASES[name]
    with staged(shop, case):
        run = shop.run(name, *case.args, "--yes")
    assert (run.code, run.state, run.workflow, run.degraded) == (0, "done", name, []), run
    assert {call["role"] for call in shop.calls()} == set(case.roles.split())
    changed = shop.git("diff", "--name-only", "HEAD", run.branch or "HEAD").split()
    assert {path.rpartition("/")[2] for path in changed} == set(case.changes.split())
