"""What every check is given."""

from dataclasses import dataclass, field
from typing import Protocol

from crewline.model.jobs import GateOutcome
from crewline.model.proof import Candidate, Objection
from crewline.model.settings import Gate, Settings
from crewline.model.task import Task
from crewline.workspace.repository import Repository


class GateRunner(Protocol):
    async def __call__(self, name: str, commit: str, gates: list[Gate]) -> GateOutcome:
        """`name` tells this run from the others of the same proof."""


@dataclass
class Subject:
    repo: Repository
    settings: Settings
    candidate: Candidate
    task: Task | None
    task_files: set[str]
    run_gates: GateRunner
    facts: list[str] = field(default_factory=list)


class Check(Protocol):
    async def __call__(self, subject: Subject, /) -> list[Objection]: ...
