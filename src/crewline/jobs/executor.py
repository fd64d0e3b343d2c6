"""Where jobs run."""

from typing import Protocol

from crewline.git.repository import Repository
from crewline.jobs import ahead
from crewline.jobs.agent_call import AgentCall
from crewline.jobs.gate_run import run_gates
from crewline.jobs.preparation import scratch
from crewline.journal.journal import Journal
from crewline.model.base import digest
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome, Job
from crewline.process.locks import at_most
from crewline.workspace.files import remove
from crewline.workspace.pool import Pool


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

    async def adopt(self, job: AgentJob) -> AgentOutcome | None:
        return await AgentCall(job, self._pool, self._journal).adopt()

    async def call(self, job: AgentJob) -> AgentOutcome:
        async with at_most(
            job.backend.parallel, self._pool.repo.state / "backends" / digest(job.backend_name)
        ):
            return await AgentCall(job, self._pool, self._journal).make()

    async def gates(self, job: GateJob) -> GateOutcome:
        return await ahead.outcome_of(self._pool.repo, job) or await run_gates(job, self._pool, self._journal)

    def expect(self, job: GateJob) -> None:
        ahead.begin(self._pool.repo, job)

    def forget(self, job: Job) -> None:
        remove(scratch(self._pool, job))
