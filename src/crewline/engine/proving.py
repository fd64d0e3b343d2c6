"""The proof as recorded steps, and the baselines that it measures against."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from crewline.engine.gates import run_gates
from crewline.engine.line import Place
from crewline.engine.scope import Scope
from crewline.engine.writes import trespasses
from crewline.model.events import StepFinished
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.proof import Candidate, Proof
from crewline.model.settings import Gate
from crewline.proof.prove import prove
from crewline.proof.subject import Subject


@dataclass
class Recorded:
    """A proof's `Runner`. A tree's own gate run is the baseline of the next, so none is made twice."""

    scope: Scope
    key: str
    base: str
    fresh: bool = False
    measured: asyncio.Event | None = None
    """Set once the base's own proof has run its gates."""
    _inventories: dict[str, Inventory] = field(default_factory=dict)

    async def gates(self, name: str, commit: str, gates: list[Gate], *, hidden: bool = False) -> GateOutcome:
        # The check of the head is stored under its bare key.
        key = self.key if self.fresh and name == "gates" else f"{self.key}/{name}"
        run, task = self.scope.run, self.scope.task_id
        return await run_gates(run, key, task, commit, gates, fresh=self.fresh, hidden=hidden)

    async def baseline(self, *, hidden: bool = False) -> GateOutcome:
        run, key = self.scope.run, self._baseline_key(self.base, hidden)
        if not run.settings.test_gates:
            return GateOutcome(runs=[])
        if self.measured:
            await self.measured.wait()
        if known := run.ledger.result(key, GateOutcome):
            return known
        async with run.measuring:
            return await run_gates(run, key, None, self.base, run.settings.test_gates, hidden=hidden)

    def remember(self, commit: str, outcome: GateOutcome | None, *, hidden: bool = False) -> None:
        if outcome and (tests := {gate.name for gate in self.scope.run.settings.test_gates}):
            value = GateOutcome(runs=[run for run in outcome.runs if run.name in tests]).model_dump(
                mode="json"
            )
            self.scope.run.ledger.record(StepFinished(key=self._baseline_key(commit, hidden), value=value))

    def settle(self, commit: str, proof: Proof) -> None:
        if all(each.hold for each in proof.objections):
            self.remember(commit, proof.outcome)
            self.remember(commit, proof.hidden_outcome, hidden=True)
        for warning in proof.warnings:
            self.scope.run.ledger.warn(warning)

    def _baseline_key(self, commit: str, hidden: bool) -> str:
        """By tree, since signing gives a landed commit another id."""
        return f"_baseline/{self.scope.run.repo.objects.tree_of(commit)}{'/hidden' if hidden else ''}"

    def inventory(self, run: GateRun | None) -> Inventory | None:
        if not (blob := run and run.inventory):
            return None
        if blob not in self._inventories:
            self._inventories[blob] = Inventory.model_validate_json(self.scope.run.ledger.journal.get(blob))
        return self._inventories[blob]


def is_proven(scope: Scope, candidate: Candidate) -> bool:
    """The last proof serves again for the same tree, unless it was red."""
    last = scope.proof
    if not last or (last.base, last.tree) != (candidate.base, candidate.tree):
        return False
    return all(each.hold for each in last.objections)


async def proven(scope: Scope, candidate: Candidate, made: Proof | None = None) -> Proof:
    key = scope.key("proof")

    async def work() -> Proof:
        return made or await make_proof(scope, candidate, key)

    if not (scope.proof and is_proven(scope, candidate)):
        scope.proof = await scope.run.ledger.step(key, Proof, work, scope.task_id)
    scope.proven = candidate
    return scope.proof


async def make_proof(
    scope: Scope,
    candidate: Candidate,
    key: str,
    ahead: Sequence[Place] = (),
    measured: asyncio.Event | None = None,
) -> Proof:
    """`ahead` are those in the merge queue that it was built on. `measured` tells those behind it."""
    run = scope.run
    runner = Recorded(scope, key, candidate.base, measured=ahead[-1].measured if ahead else None)
    landing = {scope.task_id, *(each.task.id for each in ahead if each.task)}

    def gates_passed(outcome: GateOutcome) -> None:
        runner.remember(candidate.commit, outcome)
        if measured:
            measured.set()

    subject = Subject(
        run.repo,
        run.settings,
        candidate,
        runner,
        task=scope.task,
        task_files=run.frozen.task_files | ((run.saved | scope.saved) if scope.task else set()),
        edits_tests=scope.edits_tests,
        forbidden_edits=trespasses(scope),
        permitted_edits=scope.entrusted,
        has_hidden_tests=bool(run.frozen.hidden_tests),
        is_last=bool(scope.task) and run.ledger.open_tasks <= landing,
        gates_passed=gates_passed,
    )
    proof = await prove(subject)
    runner.settle(candidate.commit, proof)
    return proof
