"""The `Executor` protocol, through which the engine runs jobs, and the executor for this machine."""

import contextlib
from typing import Protocol

from crewline.git.repository import Repository
from crewline.git.state_folder import remember
from crewline.jobs import ahead
from crewline.jobs.agent_call import AgentCall
from crewline.jobs.gate_run import run_gates
from crewline.jobs.machine_watch import MachineWatch
from crewline.jobs.preparation import scratch
from crewline.journal.journal import Journal
from crewline.model.base import digest
from crewline.model.calls import Failure, FailureKind
from crewline.model.errors import Fault
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome, Job
from crewline.process.locks import at_most
from crewline.workspace.files import remove, restore_permissions
from crewline.workspace.pool import Pool

_MACHINE_FAULT_MARK = "spoiled"
_BY_THE_MACHINE = Failure(
    kind=FailureKind.INTERRUPTED, message="a fault of the machine, such as a full disk, cut it short"
)


class Withheld(Exception):
    """The job was removed from its queue before it began, since the run may not start such jobs now."""


class Executor(Protocol):
    async def adopt(self, job: AgentJob) -> AgentOutcome | None:
        """The outcome of this call, if it finished or did some work before its driver crashed."""

    async def call(self, job: AgentJob) -> AgentOutcome: ...

    async def gates(self, job: GateJob) -> GateOutcome: ...

    def expect(self, job: GateJob) -> None:
        """Announce a job that `gates` will be asked for later, so that it may begin now."""

    def forget(self, job: Job) -> None:
        """Remove the job's files, since the journal has its outcome."""


class LocalExecutor:
    """Runs jobs as child processes. `seat` tells apart the workers that share one clone."""

    def __init__(self, repo: Repository, journal: Journal, seat: str = "") -> None:
        self._pool = Pool(repo, seat)
        self._journal = journal
        self._machine = MachineWatch(repo)
        remember(repo.common_dir, repo.state)

    async def adopt(self, job: AgentJob) -> AgentOutcome | None:
        folder = scratch(self._pool, job)
        restore_permissions(folder, files=True)
        outcome = await AgentCall(job, self._pool, self._journal).adopt()
        if outcome and outcome.failure and (folder / _MACHINE_FAULT_MARK).exists():
            return outcome.model_copy(update={"failure": _BY_THE_MACHINE})
        return outcome

    async def call(self, job: AgentJob) -> AgentOutcome:
        slots = self._pool.repo.state / "backends" / digest(job.backend_name)
        async with at_most(job.backend.parallel, slots):
            with self._machine.during_job() as machine:
                try:
                    outcome = await self._make(job)
                except (Fault, OSError) as error:
                    self._raise_machine_fault(job, machine.fault(str(error)))
                    raise
                if outcome.failure:  # a good result is paid for, so it is kept whatever the machine did
                    output = f"{outcome.failure.message}\n{outcome.text}"
                    self._raise_machine_fault(job, machine.fault(output))
                return outcome

    async def _make(self, job: AgentJob) -> AgentOutcome:
        try:
            return await AgentCall(job, self._pool, self._journal).make()
        except PermissionError:  # the agent may have removed the permissions of its result's folder
            if outcome := await self.adopt(job):
                return outcome
            raise

    def _raise_machine_fault(self, job: AgentJob, fault: Fault | None) -> None:
        """Raise the fault, if any. The next driver keeps the call's edits, and its failure costs no round."""
        if fault:
            with contextlib.suppress(OSError):
                (scratch(self._pool, job) / _MACHINE_FAULT_MARK).touch()  # an empty file fits on a full disk
            raise fault

    async def gates(self, job: GateJob) -> GateOutcome:
        repo = self._pool.repo
        with self._machine.during_job() as machine:
            try:
                outcome = await ahead.outcome_of(repo, job) or await run_gates(job, self._pool, self._journal)
            except (Fault, OSError) as error:
                if fault := machine.fault(str(error)):
                    raise fault from error
                raise
            # After a fault even a green gate is not trusted, since its report may be incomplete.
            if fault := machine.fault("\n".join(run.tail for run in outcome.red)):
                self.forget(job)
                raise fault
            return outcome

    def expect(self, job: GateJob) -> None:
        ahead.begin(self._pool.repo, job)

    def forget(self, job: Job) -> None:
        remove(scratch(self._pool, job))
