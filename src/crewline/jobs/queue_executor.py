"""The driver's side of workers: it queues each job, and waits for its answer."""

import asyncio
import secrets
from collections.abc import Callable

from dbos import WorkflowStatus
from sqlalchemy import Connection

from crewline.git.exchange import Exchange
from crewline.git.repository import kept_ref
from crewline.jobs.executor import Withheld
from crewline.jobs.queues import AGENTS, ANSWERED, GATES, POLL_S, RUNNING, WAITING, Answer, QueuedJob, Queues
from crewline.journal.postgres import Postgres
from crewline.model.base import digest
from crewline.model.errors import Fault
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome, Job, ref_folder
from crewline.model.secrets import seal
from crewline.process.threads import blocking


class QueueExecutor:
    def __init__(
        self, database: Postgres, queues: Queues, exchange: Exchange, may_start: Callable[[Job], bool]
    ) -> None:
        self._may_start = may_start
        self._database, self._queues, self._exchange = database, queues, exchange
        self._ids: dict[str, str] = {}
        """The id of each job in the queue, by the job's key."""
        self._awaited: dict[str, tuple[Job, asyncio.Future[WorkflowStatus | None]]] = {}
        self._watcher: asyncio.Task[None] | None = None

    async def adopt(self, job: AgentJob) -> AgentOutcome | None:
        """Wait for a call that an earlier driver queued. Workers continue a call when its driver dies."""
        if not (found := await blocking(self._queues.find, _id_prefix(job), WAITING, RUNNING, ANSWERED)):
            return None
        self._ids[job.key] = found[0].workflow_id
        try:
            outcome = (await self._answer(job)).outcome
        except Withheld:
            return None
        return outcome if isinstance(outcome, AgentOutcome) else None

    async def call(self, job: AgentJob) -> AgentOutcome:
        outcome = await self._run(job.model_copy(update={"backend": job.backend.without_secrets()}))
        assert isinstance(outcome, AgentOutcome)
        return outcome

    async def gates(self, job: GateJob) -> GateOutcome:
        outcome = await self._run(job)
        assert isinstance(outcome, GateOutcome)
        return outcome

    def expect(self, job: GateJob) -> None:
        """Nothing is queued ahead, since only a live driver can take the answer."""

    def forget(self, job: Job) -> None:
        if id_ := self._ids.pop(job.key, None):
            self._queues.delete(id_)

    async def _run(self, job: AgentJob | GateJob) -> AgentOutcome | GateOutcome:
        await blocking(self._exchange.send, job.commit)
        # Each try gets a new id, since a worker may still be stopping an earlier one.
        self._ids[job.key] = f"{_id_prefix(job)}{secrets.token_hex(4)}"
        answer = await self._answer(job, lambda: self._database.do(lambda each: self._put(each, job)))
        if answer.outcome is None:
            raise Fault(answer.fault)
        return answer.outcome

    def _put(self, connection: Connection, job: AgentJob | GateJob) -> bool:
        """Queue the job. Gives False, and queues nothing, while its backend is at its `parallel` limit."""
        backend = job.backend_name if isinstance(job, AgentJob) else ""
        if isinstance(job, AgentJob) and job.backend.parallel:
            self._database.exclude(connection, f"backend {backend}")
            is_queued = self._queues.by_id([self._ids[job.key]])  # by a try whose connection was lost
            if not is_queued and self._queues.calls_to(backend) >= job.backend.parallel:
                return False
        queue = AGENTS if isinstance(job, AgentJob) else GATES
        self._queues.put(self._ids[job.key], queue, seal(QueuedJob(job=job).model_dump_json()), backend)
        return True

    async def _answer(self, job: Job, put: Callable[[], bool] = lambda: True) -> Answer:
        id_ = self._ids[job.key]
        try:
            while not await blocking(put):
                await asyncio.sleep(5 * POLL_S)
                if not self._may_start(job):
                    raise Withheld
            ended = await self._await_end(id_, job)
            if ended and ended.status == WAITING:
                await blocking(self.forget, job)
                raise Withheld
        except asyncio.CancelledError:
            await blocking(self._withdraw, job)
            raise
        if ended and ended.status == ANSWERED:
            answer = Answer.model_validate_json(ended.output or "")
        else:
            status = f"its state in the queue is {ended.status}" if ended else "it is no longer in the queue"
            advice = "Check the output of `crewline worker` on each machine, then resume."
            answer = Answer(fault=f"the workers did not finish the job {job.key}: {status}. {advice}")
        if answer.outcome is None:
            await blocking(self.forget, job)
        elif commit := answer.outcome.commit:
            await blocking(self._exchange.get, commit, kept_ref(ref_folder(job.run, job.task), commit))
        return answer

    def _withdraw(self, job: Job) -> None:
        """Remove a job from the queue.

        A running call is paid for, so it is left for a later driver to adopt.
        """
        id_ = self._ids[job.key]
        self._database.do(lambda connection: self._database.guard(connection, job.run))
        if isinstance(job, GateJob) or self._queues.find(id_, WAITING):
            self.forget(job)

    async def _await_end(self, id_: str, job: Job) -> WorkflowStatus | None:
        """Wait until the job has ended, or is still queued and may not start any more. None if it is gone."""
        ended = asyncio.Future[WorkflowStatus | None]()
        self._awaited[id_] = job, ended
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            return await ended
        finally:
            del self._awaited[id_]

    async def _watch(self) -> None:
        """Poll the queue, with one query for all awaited jobs."""
        while awaited := dict(self._awaited):
            try:
                found = await blocking(self._queues.by_id, list(awaited))
            except Exception as error:
                for _, each in awaited.values():
                    if not each.done():
                        each.set_exception(error)
            else:
                for id_, (job, each) in awaited.items():
                    state = found[id_].status if id_ in found else None
                    if not (each.done() or state == RUNNING or (state == WAITING and self._may_start(job))):
                        each.set_result(found.get(id_))
            await asyncio.sleep(POLL_S)


def _id_prefix(job: Job) -> str:
    return f"{job.run}/{digest(job.key, job.commit)}/"
