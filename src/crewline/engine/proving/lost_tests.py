"""Finds tests that a change removed or disabled while `paths` excused it from their gate.

The gate is still green without those tests, so only comparing its runs shows the loss.
"""

from itertools import pairwise

from crewline.engine.context import Run
from crewline.engine.proving.runner import RecordingRunner
from crewline.model.inventory import Inventory, missing
from crewline.model.jobs import GateOutcome
from crewline.model.proof import Candidate
from crewline.model.settings import Gate
from crewline.proof.gate_paths import gates_for
from crewline.proof.trees import Trees


def tests_lost_outside_paths(run: Run, key: str, head: str) -> list[str]:
    """The names of the lost tests. `key` is the key of the gates' run on the head."""
    gates = [gate for gate in run.settings.test_gates if gate.paths]
    if not gates or not (outcome := run.ledger.result(key, GateOutcome)):
        return []
    base = run.state.base
    commits = [base, *run.repo.git.text("rev-list", "--first-parent", "--reverse", head, f"^{base}").split()]
    runner = RecordingRunner(run, None, key, base)
    return [name for gate in gates for name in _lost(runner, gate, commits, outcome)]


def _lost(runner: RecordingRunner, gate: Gate, commits: list[str], outcome: GateOutcome) -> list[str]:
    at_head = outcome.of(gate.name)
    # A gate that is red here was flaky or is tolerated, and has already been reported.
    if not (at_head and at_head.green):
        return []
    runs = [(commit, ran) for commit in commits[:-1] if (ran := runner.recorded(commit, gate))]
    now = (runner.inventory(at_head) or Inventory()).passed
    lost = []
    for (start, before), (end, after) in pairwise([*runs, (commits[-1], at_head)]):
        if before.inventory != after.inventory and _is_left_out(runner.run, gate, start, end):
            passed, passes = ((runner.inventory(each) or Inventory()).passed for each in (before, after))
            gone = set(missing(passed, passes))
            lost += [name for name in missing(passed, now) if name in gone]
    return lost


def _is_left_out(run: Run, gate: Gate, start: str, end: str) -> bool:
    """Whether `paths` excused this change from the gate.

    If not, a proof has compared the two commits, and any lost test had permission or a waiver.
    """
    change = Candidate(base=start, work=end, commit=end, tree=end, changed=run.repo.changed(start, end))
    return gate not in gates_for(Trees(run.repo, run.settings, change, run.settings.gates, []))
