"""Runs one queued job on this machine, with this clone's paths and this machine's secrets."""

import asyncio
import secrets
import socket
import time
import traceback
from collections.abc import Callable
from functools import lru_cache, partial
from weakref import WeakValueDictionary

from crewline.git.exchange import Exchange
from crewline.jobs.executor import LocalExecutor
from crewline.jobs.queues import Answer, QueuedJob
from crewline.model.calls import Access
from crewline.model.errors import CrewlineError, Fault
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome
from crewline.model.secrets import mask, unseal
from crewline.model.settings import SandboxMode, Settings
from crewline.model.text import plain
from crewline.process.threads import blocking, to_the_end
from crewline.runs import preflight
from crewline.runs.project import Project
from crewline.runs.recipe import bare_recipe
from crewline.sandbox.table import is_sandboxed


class Worker:
    """Runs queued jobs. `seat` is a suffix that keeps its files apart from other workers' in the clone."""

    def __init__(self, project: Project, settings: Settings, seat: str, say: Callable[[str], None]) -> None:
        self._project, self._settings, self._seat, self._say = project, settings, seat, say
        self._local_recipe = bare_recipe(project.repo, self._settings)
        self._executor = LocalExecutor(project.repo, project.journal, seat)
        self._exchange = lru_cache(maxsize=64)(partial(Exchange, project.repo, self._settings.forge.remote))
        self._job_locks = WeakValueDictionary[tuple[str, str], asyncio.Lock]()
        self.name = f"{socket.gethostname()}-{secrets.token_hex(3)}"

    async def do(self, queued: str) -> Answer:
        try:
            job = self._local_job(queued)
            self._say(plain(f"{job.run} {job.key}"))
            # An earlier try may still be stopping.
            async with self._job_locks.setdefault((job.run, job.key), asyncio.Lock()):
                return Answer(outcome=await self._outcome(job))
        except (CrewlineError, OSError) as error:
            cause = str(error)
        except Exception as error:
            self._say(mask(traceback.format_exc()))
            cause = f"crewline hit a bug: {error!r}"
        self._say(fault := mask(f"on the worker {self.name}: {cause}"))
        return Answer(fault=fault)

    def _local_job(self, queued: str) -> AgentJob | GateJob:
        """The queued job, with this machine's paths, secrets and access filled in."""
        text, unknown = unseal(queued)
        job = QueuedJob.model_validate_json(text).job
        paths = {
            "readable": sorted({*job.recipe.readable, *self._local_recipe.readable}),
            "unreadable": [*job.recipe.unreadable, *self._local_recipe.unreadable],
        }
        changes: dict[str, object] = {"recipe": job.recipe.model_copy(update=paths)}
        if job.deadline is not None:
            changes["limits"] = job.limits.within(job.deadline - time.time())
        if isinstance(job, AgentJob):
            local = self._settings.backends.get(job.backend_name)
            backend, lacking = job.backend.with_secrets_of(local)
            env = backend.env | (local.env if local else {})
            changes["backend"] = backend.model_copy(update={"env": env})
            unknown += lacking
            if job.access is Access.FULL and job.recipe.sandbox is not SandboxMode.NONE:
                changes["access"] = Access.FULL if is_sandboxed(job.recipe) else Access.EDIT
        if unknown:
            raise Fault(
                f"the job needs {', '.join(unknown)}. Secrets are never sent to workers, "
                "so set that in the worker's environment and restart the worker."
            )
        return job.model_copy(update=changes)

    async def _outcome(self, job: AgentJob | GateJob) -> AgentOutcome | GateOutcome:
        exchange = self._exchange(job.run)
        await blocking(exchange.get, job.commit, f"refs/crewline/_fetched{self._seat}")
        await blocking(exchange.get_refs)
        outcome = await (self._call(job) if isinstance(job, AgentJob) else self._executor.gates(job))
        if outcome.commit:
            await blocking(exchange.send, outcome.commit)
        await blocking(self._executor.forget, job)
        return outcome

    async def _call(self, job: AgentJob) -> AgentOutcome:
        if adopted := await self._executor.adopt(job):
            return adopted
        await blocking(preflight.check_backend, job.backend)
        upload = await blocking(self._project.journal.upload, job.run, job.key)
        call = asyncio.create_task(self._executor.call(job))
        try:
            while not call.done():
                await asyncio.wait([call], timeout=1)
                await blocking(upload.catch_up)
        finally:
            call.cancel()
            await to_the_end(asyncio.wait([call]))
        await blocking(upload.finish)
        return call.result()
