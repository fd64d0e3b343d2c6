"""A worker: runs the jobs of any run of this repository, in its own clone and with its own secrets."""

import asyncio
import os
import secrets
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import NoReturn
from weakref import WeakValueDictionary

from crewline.crew.load import load_settings
from crewline.git.exchange import Exchange
from crewline.jobs.consumer import Consumer
from crewline.jobs.executor import LocalExecutor
from crewline.jobs.queues import Answer, QueuedJob
from crewline.journal.roster import Roster
from crewline.model.calls import Access
from crewline.model.errors import CrewlineError, Fault
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome
from crewline.model.secrets import mask, unseal
from crewline.model.settings import SandboxMode, Settings
from crewline.model.text import plain
from crewline.process.locks import first_free
from crewline.process.threads import blocking, to_the_end
from crewline.runs import preflight
from crewline.runs.project import Project
from crewline.sandbox.table import is_sandboxed
from crewline.workspace.pool import Pool

_SHUTDOWN_LIMIT_S = 10


class Worker:
    """Runs queued jobs. Its `seat` tells its files from those of other workers in the same clone."""

    def __init__(self, project: Project, settings: Settings, seat: str, say: Callable[[str], None]) -> None:
        self._project, self._settings, self._seat, self._say = project, settings, seat, say
        self._local_recipe = preflight.bare_recipe(project.repo, self._settings)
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
            raise Fault(f"the job needs {', '.join(unknown)}. Secrets don't travel, so set it there too.")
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


def work(project: Project, slots: int, lease_s: float, say: Callable[[str], None]) -> NoReturn:
    repo, settings = project.repo, load_settings(project.repo.root, project.package)
    preflight.check_repository(repo, head := repo.resolve("HEAD"))
    for warning in preflight.check_sharing(repo, head, settings) + preflight.check_sandbox(settings):
        say(f"Warning: {warning}")
    seat = first_free(repo.state / "seats")
    assert seat
    worker = Worker(project, settings, f"-{seat[0]}", say)
    note = repo.state / "seats" / f"{seat[0]}.name"
    consumer = Consumer(project.postgres, worker.name, lease_s, say)
    Pool(repo).recover()
    roster = Roster(project.postgres)
    if note.exists():  # the last one in this seat is dead, so its jobs need not wait for its lease
        roster.leave(note.read_text())
    note.write_text(worker.name)
    # DBOS's threads wait for answers that must never come, so no way out of here waits for threads.
    try:
        if asyncio.new_event_loop().run_until_complete(_serve(worker, consumer, slots, say)):
            say("The others took this worker for dead, and have its jobs. It starts afresh.")
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
        roster.leave(worker.name)
        os._exit(0)
    except BaseException as error:
        say(mask(str(error) if isinstance(error, CrewlineError) else traceback.format_exc()))
    finally:
        os._exit(1)


async def _serve(worker: Worker, consumer: Consumer, slots: int, say: Callable[[str], None]) -> bool:
    """Take jobs until stopped. True if the others took this worker for dead, False after a signal."""
    loop, stopped = asyncio.get_running_loop(), asyncio.Event()
    loop.set_default_executor(ThreadPoolExecutor(4 * slots + 2))

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(stopped.set)
        threading.Timer(_SHUTDOWN_LIMIT_S, os._exit, [1]).start()  # the database may be away

    consumer.start(slots, worker.do)
    serving = loop.run_in_executor(ThreadPoolExecutor(1), consumer.serve)
    serving.add_done_callback(lambda _: stopped.set())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    say(f"The worker {worker.name} is ready, with {slots} slot{'s' if slots > 1 else ''}.")
    await stopped.wait()
    consumer.stop()
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
    if serving.done():
        serving.result()
    return serving.done()
