"""Runs the gates for a proof that belongs to no run, as in `prove` and `eval`."""

import secrets
from dataclasses import dataclass, field

from crewline.jobs.executor import LocalExecutor
from crewline.model.inventory import Inventory
from crewline.model.jobs import GateJob, GateOutcome, GateRun, Recipe, Trial
from crewline.model.settings import Gate, Settings
from crewline.proof.hidden import check_collected
from crewline.runs.project import Project


@dataclass
class DirectRunner:
    """A `Runner` for the proof that runs the gates on this machine, and records no event."""

    project: Project
    settings: Settings
    recipe: Recipe
    base: str
    hidden: str | None
    _baselines: dict[bool, GateOutcome] = field(default_factory=dict)

    async def gates(
        self, name: str, commit: str, gates: list[Gate], *, hidden: bool = False, trial: Trial | None = None
    ) -> GateOutcome:
        job = GateJob(
            run="prove",
            key=secrets.token_hex(),
            task=None,
            commit=commit,
            recipe=self.recipe,
            limits=self.settings.limits,
            gates=gates,
            hidden=self.hidden if hidden else None,
            trial=trial,
        )
        executor = LocalExecutor(self.project.repo, self.project.journal)
        try:
            return await executor.gates(job)
        finally:
            executor.forget(job)

    async def baseline(self, *, hidden: bool = False) -> GateOutcome:
        if hidden not in self._baselines:
            self._baselines[hidden] = await self.gates(
                "base", self.base, self.settings.test_gates, hidden=hidden
            )
            if hidden:
                check_collected(self, await self.baseline(), self._baselines[hidden])
        return self._baselines[hidden]

    def inventory(self, run: GateRun | None) -> Inventory | None:
        blob = run and run.inventory
        return Inventory.model_validate_json(self.text(blob)) if blob else None

    def text(self, blob: str) -> str:
        return self.project.journal.get(blob)
