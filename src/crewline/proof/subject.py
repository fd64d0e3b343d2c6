"""The subject of a proof: what every rule is given, and where it records its results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from crewline.git.repository import Repository
from crewline.model.inventory import Inventory, pooled
from crewline.model.jobs import GateOutcome, GateRun, Trial
from crewline.model.proof import Candidate, Objection, Strength
from crewline.model.settings import Gate, Settings, Tier
from crewline.model.task import Task
from crewline.proof.product import Product, read_product
from crewline.proof.trees import Trees


class Runner(Protocol):
    """Runs gates for one proof: as checkpoints of a run, or directly."""

    async def gates(
        self, name: str, commit: str, gates: list[Gate], *, hidden: bool = False, trial: Trial | None = None
    ) -> GateOutcome:
        """Run these gates on a commit. `name` tells this run from the others of the same proof."""

    async def baseline(self, *, hidden: bool = False) -> GateOutcome:
        """The test gates on the candidate's base."""

    def inventory(self, run: GateRun | None) -> Inventory | None:
        """The tests that a gate ran, if its runner says so."""

    def text(self, blob: str) -> str:
        """The content of a blob, such as a gate's log."""


def all_tests(runner: Runner, outcome: GateOutcome) -> Inventory:
    """The tests of all the gates in an outcome, as one inventory."""
    return pooled(map(runner.inventory, outcome.runs))


@dataclass
class Subject:
    repo: Repository
    settings: Settings
    candidate: Candidate
    runner: Runner
    task: Task | None = None
    task_files: set[str] = field(default_factory=set)
    edits_tests: list[str] = field(default_factory=list)
    forbidden_edits: dict[str, str] = field(default_factory=dict)
    """Files that a role changed outside its `writes`, with that role."""
    permitted_edits: set[str] = field(default_factory=set)
    """Protected files that were changed by a role whose `writes` names them."""
    package: str = ""
    """The package that the run is limited to, if the settings come from that folder's own `.ai/`."""
    left_out: list[Gate] = field(default_factory=list)
    """The gates that were removed from `settings`, since the change is outside their `paths`."""
    has_hidden_tests: bool = False
    is_last: bool = True
    """No other task is still to land, so nothing else could make a hidden test pass."""
    retries: bool = True
    """A red test gate is tried once more."""
    gates_passed: Callable[[GateOutcome], None] | None = None
    """Called as soon as the gates pass, while the later rules are still to come."""

    # The rules fill in the rest, for later rules and for the `Proof`, which describes most of these fields.
    outcome: GateOutcome | None = None
    old_outcome: GateOutcome | None = None
    """The run of the base's tests on the new code, if one was needed."""
    hidden_outcome: GateOutcome | None = None
    strength: Strength = Strength.NONE
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    flaky: list[str] = field(default_factory=list)
    """The tests that failed in the gates, and then passed."""
    failed_before: list[str] = field(default_factory=list)
    doubts: list[Objection] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)
    skipped: str | None = None

    @property
    def is_critical(self) -> bool:
        return bool(self.task and self.task.tier is Tier.CRITICAL)

    @property
    def verify(self) -> list[Gate]:
        if not (self.task and self.task.verify):
            return []
        return [Gate(name="verify", run=self.task.verify, tests=False)]

    @cached_property
    def trees(self) -> Trees:
        gates = [*self.settings.gates, *self.verify]
        return Trees(self.repo, self.settings, self.candidate, gates, self.edits_tests)

    @cached_property
    def product(self) -> Product:
        """The parsed code of the change. The first use runs git and a parser, so do that in a thread."""
        return read_product(self.trees)

    def inventory(self, outcome: GateOutcome | None, gate: str) -> Inventory | None:
        return self.runner.inventory(outcome.of(gate) if outcome else None)

    def add_evidence(self, strength: Strength, fact: str) -> None:
        """Record something that shows that the change works."""
        self.strength = max(self.strength, strength)
        self.facts.append(fact)


class Rule(Protocol):
    async def __call__(self, subject: Subject, /) -> list[Objection]: ...
