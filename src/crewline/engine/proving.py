"""The proof as recorded steps, and the baselines that it measures against."""

from dataclasses import dataclass, field

from crewline.engine.gates import run_gates
from crewline.engine.scope import Scope
from crewline.engine.writes import trespasses
from crewline.model.events import StepFinished
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateOutcome, GateRun
from crewline.model.proof import Candidate, Proof
from crewline.model.settings import Gate
from crewline.proof.prove import prove
from crewline.proof.subject import Subject
from crewline.workspace.processes import blocking


@dataclass
class Recorded:
    """A proof's `Runner`. A tree's own gate run is the baseline of the next, so none is made twice."""

    scope: Scope
    key: str
    base: str
    fresh: bool = False
    _trees: dict[str, str] = field(default_factory=dict)
    _inventories: dict[str, Inventory] = field(default_factory=dict)

    async def gates(self, name: str, commit: str, gates: list[Gate], *, hidden: bool = False) -> GateOutcome:
        # The check of the head is stored under its bare key.
        key = self.key if self.fresh and name == "gates" else f"{self.key}/{name}"
        run, task = self.scope.run, self.scope.task_id
        return await run_gates(run, key, task, commit, gates, fresh=self.fresh, hidden=hidden)

    async def baseline(self, *, hidden: bool = False) -> GateOutcome:
        run, key = self.scope.run, await self._baseline_key(self.base, hidden)
        if not run.settings.test_gates:
            return GateOutcome(runs=[])
        async with run.measuring:
            return await run_gates(run, key, None, self.base, run.settings.test_gates, hidden=hidden)

    async def remember(self, commit: str, outcome: GateOutcome | None, *, hidden: bool = False) -> None:
        if outcome and (tests := {gate.name for gate in self.scope.run.settings.test_gates}):
            value = GateOutcome(runs=[run for run in outcome.runs if run.name in tests]).model_dump(
                mode="json"
            )
            self.scope.run.ledger.record(
                StepFinished(key=await self._baseline_key(commit, hidden), value=value)
            )

    async def _baseline_key(self, commit: str, hidden: bool) -> str:
        """By tree, since signing gives a landed commit another id."""
        if commit not in self._trees:
            self._trees[commit] = await blocking(
                self.scope.run.repo.git.text, "rev-parse", f"{commit}^{{tree}}"
            )
        return f"_baseline/{self._trees[commit]}{'/hidden' if hidden else ''}"

    def inventory(self, run: GateRun | None) -> Inventory | None:
        if not (blob := run and run.inventory):
            return None
        if blob not in self._inventories:
            self._inventories[blob] = Inventory.model_validate_json(self.scope.run.ledger.journal.get(blob))
        return self._inventories[blob]


async def proven(scope: Scope, candidate: Candidate) -> Proof:
    """The last proof serves again for the same tree, unless it was red."""
    run, key, last = scope.run, scope.key("proof"), scope.proof
    is_same = last and (last.base, last.tree) == (candidate.base, candidate.tree)
    if last and is_same and all(each.hold for each in last.objections):
        return last

    async def work() -> Proof:
        runner = Recorded(scope, key, candidate.base)
        subject = Subject(
            run.repo,
            run.settings,
            candidate,
            runner,
            task=scope.task,
            task_files=run.frozen.task_files | ((run.saved | scope.saved) if scope.task else set()),
            edits_tests=scope.edits_tests,
            trespasses=await blocking(trespasses, scope),
            entrusted=scope.entrusted,
            has_hidden_tests=bool(run.frozen.hidden_tests),
            is_last=bool(scope.task) and run.ledger.open_tasks <= {scope.task_id},
        )
        proof = await prove(subject)
        if all(each.hold for each in proof.objections):
            await runner.remember(candidate.commit, proof.outcome)
            await runner.remember(candidate.commit, proof.hidden_outcome, hidden=True)
        for warning in proof.warnings:
            run.ledger.warn(warning)
        return proof

    scope.proof = await run.ledger.step(key, Proof, work, scope.task_id)
    return scope.proof
