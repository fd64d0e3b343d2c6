"""Where jobs run."""

import contextlib
from typing import Protocol

from crewline.git.repository import Repository
from crewline.git.state_folder import remember
from crewline.jobs import ahead
from crewline.jobs.agent_call import AgentCall
from crewline.jobs.gate_run import run_gates
from crewline.jobs.preparation import scratch
from crewline.jobs.vigil import Vigil
from crewline.journal.journal import Journal
from crewline.model.base import digest
from crewline.model.calls import Failure, FailureKind
from crewline.model.errors import Fault
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome, Job
from crewline.process.locks import at_most
from crewline.workspace.files import open_up, remove
from crewline.workspace.pool import Pool

_SPOILED = "spoiled"
_BY_THE_MACHINE = Failure(
    kind=FailureKind.INTERRUPTED, message="a fault of the machine, such as a full disk, cut it short"
)


class Withheld(Exception):
    """The job was taken out of its queue before it began, since the run may start no such job now."""


class Executor(Protocol):
    async def adopt(self, job: AgentJob) -> AgentOutcome | None:
        """The outcome of this call, if it finished or did some work before a crash could record that."""

    async def call(self, job: AgentJob) -> AgentOutcome: ...

    async def gates(self, job: GateJob) -> GateOutcome: ...

    def expect(self, job: GateJob) -> None:
        """`gates` will be asked for this later, so it may begin now."""

    def forget(self, job: Job) -> None:
        """Its outcome is in the journal now."""


class LocalExecutor:
    """Runs jobs as child processes."""

    def __init__(self, repo: Repository, journal: Journal, seat: str = "") -> None:
        self._pool = Pool(repo, seat)
        self._journal = journal
        remember(repo.common_dir, repo.state)

    async def adopt(self, job: AgentJob) -> AgentOutcome | None:
        folder = scratch(self._pool, job)
        open_up(folder, files=True)
        outcome = await AgentCall(job, self._pool, self._journal).adopt()
        if outcome and outcome.failure and (folder / _SPOILED).exists():
            return outcome.model_copy(update={"failure": _BY_THE_MACHINE})
        return outcome

    async def call(self, job: AgentJob) -> AgentOutcome:
        async with at_most(
            job.backend.parallel, self._pool.repo.state / "backends" / digest(job.backend_name)
        ):
            with Vigil(self._pool.repo) as vigil:
                try:
                    outcome = await self._make(job)
                except (Fault, OSError) as error:
                    self._blame_machine(job, vigil.fault(str(error)))
                    raise
                if outcome.failure:  # a result is paid for, so it stands
                    self._blame_machine(job, vigil.fault(f"{outcome.failure.message}\n{outcome.text}"))
                return outcome

    async def _make(self, job: AgentJob) -> AgentOutcome:
        try:
            return await AgentCall(job, self._pool, self._journal).make()
        except PermissionError:  # the agent may have closed the folder of its own result
            if outcome := await self.adopt(job):
                return outcome
            raise

    def _blame_machine(self, job: AgentJob, fault: Fault | None) -> None:
        """Raise any fault. The next driver adopts the call's edits, and does not count its failure."""
        if fault:
            with contextlib.suppress(OSError):
                (scratch(self._pool, job) / _SPOILED).touch()  # an empty file fits on a full disk
            raise fault

    async def gates(self, job: GateJob) -> GateOutcome:
        repo = self._pool.repo
        with Vigil(repo) as vigil:
            try:
                outcome = await ahead.outcome_of(repo, job) or await run_gates(job, self._pool, self._journal)
            except (Fault, OSError) as error:
                if fault := vigil.fault(str(error)):
                    raise fault from error
                raise
            # Even a green gate is not believed, since its report may have been cut short.
            if fault := vigil.fault("\n".join(run.tail for run in outcome.red)):
                self.forget(job)
                raise fault
            return outcome

    def expect(self, job: GateJob) -> None:
        ahead.begin(self._pool.repo, job)

    def forget(self, job: Job) -> None:
        remove(scratch(self._pool, job))
