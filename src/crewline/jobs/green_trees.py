"""Remembers where all the gates have passed, so that the next run need not try its base again."""

import os
import time

from crewline.git.repository import Repository
from crewline.jobs.missing_programs import absent_programs
from crewline.journal.journal import Journal
from crewline.model.base import digest
from crewline.model.jobs import GateJob, GateOutcome
from crewline.sandbox.table import is_sandboxed

_KEPT_S = 12 * 3600  # the machine changes too, in ways that no digest shows
_OF_THE_SHELL = ("_", "PWD", "OLDPWD", "SHLVL")


class GreenTrees:
    def __init__(self, repo: Repository, journal: Journal) -> None:
        self._repo, self._journal = repo, journal

    def remember(self, job: GateJob, outcome: GateOutcome) -> None:
        """A red outcome takes back an earlier green one."""
        if not self._journal.is_shared:  # or other machines run the gates
            blob = "" if outcome.red else self._journal.put(outcome.model_dump_json())
            self._journal.share(self._name(job), blob)

    def recall(self, job: GateJob) -> GateOutcome | None:
        if self._journal.is_shared:
            return None
        for at, blob in self._journal.shared(self._name(job), most=1):
            if blob and 0 <= time.time() - at < _KEPT_S:
                outcome = GateOutcome.model_validate_json(self._journal.get(blob))
                return outcome.model_copy(update={"remembered": True})
        return None

    def _name(self, job: GateJob) -> str:
        recipe = job.recipe
        carried = sorted(
            path for glob in recipe.carry for path in self._repo.root.glob(glob) if path.exists()
        )
        return "green/" + digest(
            self._repo.objects.tree_of(job.commit),
            repr((recipe.setup, is_sandboxed(recipe), recipe.network)),
            *(gate.model_dump_json() for gate in job.gates),
            *(program for gate in job.gates for program in absent_programs(gate)),
            *(f"{path} {path.stat().st_mtime_ns}" for path in carried),
            *(f"{name}={value}" for name, value in sorted(os.environ.items()) if name not in _OF_THE_SHELL),
            length=32,
        )
