"""Runs the gates of one proof as checkpoints, and keeps the baselines that proofs compare against."""

import asyncio
from dataclasses import dataclass, field, replace

from crewline.engine.context import Run
from crewline.engine.proving.gates import run_gates
from crewline.model import keys
from crewline.model.base import digest
from crewline.model.events import StepFinished
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateOutcome, GateRun, Trial
from crewline.model.proof import Proof
from crewline.model.settings import Gate
from crewline.process.threads import blocking
from crewline.proof.gate_paths import gates_for
from crewline.proof.subject import Subject

_PURPOSES = {
    "again": "once more, to rule out a flaky failure",
    "old-tests": "old tests on new code",
    "new-tests": "on the old code, where failing is good",
    "shared-tests": "old tests on one side of the merge, where they may fail",
    "hidden": "hidden tests",
    "old-code": "on the old code once more, where failing is good",
    "probe": "on code that raises an error, where failing is good",
    "alone": "only the tests of this change",
    "mutant": "on a wrong change, where an assertion should fail",
}
"""What the progress log says about each of a proof's extra gate runs, by the run's name."""


def _remembered(baseline: str) -> str:
    """The key for an outcome that was remembered from an earlier run. A real outcome can still replace it."""
    return keys.under(baseline, "remembered")


def _of_gate(baseline: str, gate: str) -> str:
    return keys.under(baseline, "gate", digest(gate))


@dataclass
class RecordingRunner:
    """The engine's `Runner` for a proof. A tree's gate run is reused as the baseline of the next tree."""

    run: Run
    task: str | None
    key: str
    base: str
    fresh: bool = False
    base_gates_known: asyncio.Event | None = None
    """Given if the base is still in the merge queue. It is set once the base's own gates have run."""
    only: list[Gate] | None = None
    """The gates that the change has to pass. None means all of them."""
    _inventories: dict[str, Inventory] = field(default_factory=dict)

    async def narrowed(self, subject: Subject) -> Subject:
        """The subject with only the gates that its change has to pass. This runner is narrowed with it."""
        settings = subject.settings
        if not any(gate.paths for gate in settings.gates):
            return subject
        self.only = await blocking(gates_for, subject.trees)
        left_out = [gate for gate in settings.gates if gate not in self.only]
        return replace(subject, settings=settings.model_copy(update={"gates": self.only}), left_out=left_out)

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
        """The test gates' outcome on the base. They are run only if no outcome is recorded."""
        run, key = self.run, self._baseline_key(self.base, hidden)
        tests = [gate for gate in run.settings.test_gates if self.only is None or gate in self.only]
        if not tests:
            return GateOutcome(runs=[])
        if self.base_gates_known:
            await self.base_gates_known.wait()
        if self._keeps_gates_apart:
            return await self._baseline_by_gate(tests, hidden)
        if known := self._known(key):
            return known
        async with run.throttle.baseline:
            return await self._run_on_base(key, tests, hidden)

    @property
    def _keeps_gates_apart(self) -> bool:
        """Whether each test gate has its own baseline. With `paths`, a proof may run only some of them."""
        return any(gate.paths for gate in self.run.settings.test_gates)

    async def _baseline_by_gate(self, tests: list[Gate], hidden: bool) -> GateOutcome:
        def lacking() -> list[Gate]:
            return [gate for gate in tests if not self.recorded(self.base, gate, hidden)]

        if lacking():
            async with self.run.throttle.baseline:
                if gates := lacking():
                    names = digest(*(gate.name for gate in gates))
                    key = keys.under(self._baseline_key(self.base, hidden), "only", names)
                    if (outcome := await self._run_on_base(key, gates, hidden)).setup_failed:
                        return outcome
                    self.keep_baseline(self.base, outcome, hidden=hidden)
        return GateOutcome(runs=[ran for gate in tests if (ran := self.recorded(self.base, gate, hidden))])

    async def _run_on_base(self, key: str, gates: list[Gate], hidden: bool) -> GateOutcome:
        purpose = _PURPOSES["hidden"] if hidden else ""
        return await run_gates(self.run, key, None, self.base, gates, purpose=purpose, hidden=hidden)

    def recorded(self, commit: str, gate: Gate, hidden: bool = False) -> GateRun | None:
        """One gate's baseline on this commit. There is none unless `_keeps_gates_apart`."""
        known = self._known(_of_gate(self._baseline_key(commit, hidden), gate.name))
        return known.of(gate.name) if known else None

    def _known(self, key: str) -> GateOutcome | None:
        ledger = self.run.ledger
        return ledger.result(key, GateOutcome) or ledger.result(_remembered(key), GateOutcome)

    def keep_baseline(self, commit: str, outcome: GateOutcome | None, *, hidden: bool = False) -> None:
        """Record the test gates' runs in this outcome as the commit's baseline."""
        tests = {gate.name for gate in self.run.settings.test_gates}
        if not (outcome and tests):
            return
        baseline = self._baseline_key(commit, hidden)
        runs = [ran for ran in outcome.runs if ran.name in tests]
        parts = {baseline: runs}
        if self._keeps_gates_apart:
            parts = {_of_gate(baseline, ran.name): [ran] for ran in runs}
        for name, part in parts.items():
            key = _remembered(name) if outcome.remembered else name
            self.run.ledger.record(StepFinished.of(key, GateOutcome(runs=part)))

    def keep_proof(self, commit: str, proof: Proof) -> None:
        """Record the proof's warnings.

        If the commit may still land, also record its gate runs as baselines.
        """
        if all(each.hold for each in proof.objections):
            self.keep_baseline(commit, proof.outcome)
            self.keep_baseline(commit, proof.hidden_outcome, hidden=True)
        for warning in proof.warnings:
            self.run.ledger.warn(warning)

    def _baseline_key(self, commit: str, hidden: bool) -> str:
        """Baselines are keyed by tree, since signing gives a landed commit another id."""
        return keys.baseline(self.run.repo.objects.tree_of(commit), hidden, self.run.frozen.gates_version)

    def text(self, blob: str) -> str:
        return self.run.state.journal.get(blob)

    def inventory(self, run: GateRun | None) -> Inventory | None:
        if not (blob := run and run.inventory):
            return None
        if blob not in self._inventories:
            self._inventories[blob] = Inventory.model_validate_json(self.text(blob))
        return self._inventories[blob]
