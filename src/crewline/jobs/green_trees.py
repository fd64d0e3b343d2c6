"""Remembers the trees on which all gates passed, so that the next run need not run them on its base."""

import os
import time

from crewline.git.repository import Repository
from crewline.jobs.missing_programs import absent_programs
from crewline.journal.journal import Journal
from crewline.model.base import digest
from crewline.model.jobs import GateJob, GateOutcome
from crewline.sandbox.table import is_sandboxed

_KEPT_S = 12 * 3600  # limited, since the machine also changes in ways that the key does not show
_SHELL_VARIABLES = ("_", "PWD", "OLDPWD", "SHLVL")


class GreenTrees:
    def __init__(self, repo: Repository, journal: Journal) -> None:
        self._repo, self._journal = repo, journal

    def remember(self, job: GateJob, outcome: GateOutcome) -> None:
        """Record an outcome. A red one cancels an earlier green one."""
        if not self._journal.is_shared:  # with a shared journal, the gates run on other machines
            blob = "" if outcome.red else self._journal.put(outcome.model_dump_json())
            self._journal.share(self._key(job), blob)

    def recall(self, job: GateJob) -> GateOutcome | None:
        if self._journal.is_shared:
            return None
        for at, blob in self._journal.shared(self._key(job), most=1):
            if blob and 0 <= time.time() - at < _KEPT_S:
                outcome = GateOutcome.model_validate_json(self._journal.get(blob))
                return outcome.model_copy(update={"remembered": True})
        return None

    def _key(self, job: GateJob) -> str:
        """A digest of all that may affect the outcome, such as the tree, the gates and the variables."""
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
            *(
                f"{name}={value}"
                for name, value in sorted(os.environ.items())
                if name not in _SHELL_VARIABLES
            ),
            length=32,
        )
