"""Runs the gates of one proof as checkpoints, and keeps the baselines that proofs measure against."""

import asyncio
from dataclasses import dataclass, field

from crewline.engine.context import Run
from crewline.engine.proving.gates import run_gates
from crewline.model import keys
from crewline.model.events import StepFinished
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateOutcome, GateRun, Trial
from crewline.model.proof import Proof
from crewline.model.settings import Gate

_PURPOSES = {
    "again": "once more",
    "old-tests": "old tests on new code",
    "new-tests": "on the old code, where failing is good",
    "shared-tests": "old tests on one side of the merge, where they may fail",
    "hidden": "hidden tests",
    "old-code": "on the old code once more, where failing is good",
    "probe": "on code that raises an error, where failing is good",
    "alone": "only the tests of this change",
    "mutant": "on a wrong change, where an assertion should fail",
}


def _remembered(baseline: str) -> str:
    """A key of its own, so that a real run of the gates can still take its place."""
    return keys.under(baseline, "remembered")


@dataclass
class RecordingRunner:
    """A proof's `Runner`. A tree's own gate run is the baseline of the next tree, so none is made twice."""

    run: Run
    task: str | None
    key: str
    base: str
    fresh: bool = False
    base_gates_known: asyncio.Event | None = None
    """Where the base is still in the queue: set once its own proof has run the gates."""
    _inventories: dict[str, Inventory] = field(default_factory=dict)

    async def gates(
        self, name: str, commit: str, gates: list[Gate], *, hidden: bool = False, trial: Trial | None = None
    ) -> GateOutcome:
        is_final = self.fresh and name == "gates"  # the run on the final head is stored under the bare key
        key = self.key if is_final else keys.under(self.key, name)
        purpose = _PURPOSES.get(name.rstrip("-0123456789"), "")  # trials are numbered
        return await run_gates(
            self.run,
            key,
            self.task,
            commit,
            gates,
            purpose=purpose,
            fresh=self.fresh,
            hidden=hidden,
            trial=trial,
        )

    async def baseline(self, *, hidden: bool = False) -> GateOutcome:
        run, tests, key = self.run, self.run.settings.test_gates, self._baseline_key(self.base, hidden)
        if not tests:
            return GateOutcome(runs=[])
        if self.base_gates_known:
            await self.base_gates_known.wait()
        if known := run.ledger.result(key, GateOutcome) or run.ledger.result(_remembered(key), GateOutcome):
            return known
        async with run.throttle.baseline:
            purpose = _PURPOSES["hidden"] if hidden else ""
            return await run_gates(run, key, None, self.base, tests, purpose=purpose, hidden=hidden)

    def keep_baseline(self, commit: str, outcome: GateOutcome | None, *, hidden: bool = False) -> None:
        tests = {gate.name for gate in self.run.settings.test_gates}
        if outcome and tests:
            baseline = GateOutcome(runs=[ran for ran in outcome.runs if ran.name in tests])
            key = self._baseline_key(commit, hidden)
            self.run.ledger.record(StepFinished.of(_remembered(key) if outcome.remembered else key, baseline))

    def keep_proof(self, commit: str, proof: Proof) -> None:
        """Record its warnings; and its gate runs as baselines, if the commit may yet land."""
        if all(each.hold for each in proof.objections):
            self.keep_baseline(commit, proof.outcome)
            self.keep_baseline(commit, proof.hidden_outcome, hidden=True)
        for warning in proof.warnings:
            self.run.ledger.warn(warning)

    def _baseline_key(self, commit: str, hidden: bool) -> str:
        """By tree, since signing gives a landed commit another id."""
        return keys.baseline(self.run.repo.objects.tree_of(commit), hidden, self.run.frozen.gates_version)

    def text(self, blob: str) -> str:
        return self.run.state.journal.get(blob)

    def inventory(self, run: GateRun | None) -> Inventory | None:
        if not (blob := run and run.inventory):
            return None
        if blob not in self._inventories:
            self._inventories[blob] = Inventory.model_validate_json(self.text(blob))
        return self._inventories[blob]
