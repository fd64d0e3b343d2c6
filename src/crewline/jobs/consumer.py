"""The worker's side of the queues: takes jobs, renews its lease, and requeues the jobs of dead workers."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future

from dbos import DBOS, DBOSPortableJSONSerializer

from crewline.jobs.queues import RUNNING, VERSION, WORKFLOW, Answer, Queues, address
from crewline.journal.postgres import FROZEN_S, Postgres
from crewline.journal.roster import Roster
from crewline.model.errors import Fault

MOST_SLOTS = 256
_MOST_TAKEOVERS = 20  # otherwise a job that kills its worker would be requeued for ever


class Consumer:
    def __init__(self, database: Postgres, name: str, lease_s: float, report: Callable[[str], None]) -> None:
        self._database, self._name, self._lease_s, self._report = database, name, lease_s, report
        self._queues, self._roster = Queues(database), Roster(database)
        self._taken: dict[str, Future[Answer]] = {}
        self._is_open = True

    def start(self, slots: int, do: Callable[[str], Coroutine[None, None, Answer]]) -> None:
        """Start taking jobs. `do` is called with each job's JSON, on the running event loop."""
        loop, (url, schema) = asyncio.get_running_loop(), address(self._database)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=_MOST_TAKEOVERS)
        def job(job_json: str) -> str:
            id_, answer = DBOS.workflow_id or "", None
            if self._is_open:
                self._taken[id_] = asyncio.run_coroutine_threadsafe(do(job_json), loop)
                with contextlib.suppress(CancelledError):
                    answer = self._taken[id_].result()
                del self._taken[id_]
            if answer is None and not self._is_open:
                threading.Event().wait()  # never answer, so that the job goes to another worker
            return (answer or Answer(fault="the job was stopped.")).model_dump_json()

        dbos = DBOS(
            config={
                "name": "crewline",
                "system_database_url": url,
                "dbos_system_schema": schema,
                "application_version": VERSION,
                "executor_id": self._name,
                "serializer": DBOSPortableJSONSerializer(),
                "sys_db_pool_size": 5,
                "sys_db_idle_transaction_timeout_sec": min(FROZEN_S, self._lease_s),
            }
        )
        # DBOS has one limit for all workers of a queue, so this worker reports its missing slots as busy.
        busy = dbos._active_workflows_set.count_for_queue
        dbos._active_workflows_set.count_for_queue = lambda queue_name: (  # type: ignore[method-assign]
            busy(queue_name) + MOST_SLOTS - slots
        )
        self._roster.join(self._name, self._lease_s)
        self._queues.register(MOST_SLOTS)
        DBOS.launch()

    def serve(self) -> None:
        """Renew the lease until other workers have declared this one dead.

        Call it in a thread of its own, so that no job can delay it.
        """
        last_renewal = reachable_since = time.monotonic()
        while True:
            try:
                if not self._roster.renew(self._name, self._lease_s):
                    return
                # After a database outage the other workers could not renew either, so they get a whole lease
                # to do so.
                if (now := time.monotonic()) - last_renewal > self._lease_s / 2:
                    reachable_since = now
                last_renewal = now
                self._check_workers_and_jobs(now - reachable_since > self._lease_s)
            except Fault as fault:
                self._report(str(fault))
            time.sleep(min(self._lease_s / 5, 1))

    def _check_workers_and_jobs(self, may_expire_leases: bool) -> None:
        if may_expire_leases:
            self._roster.remove_expired()
        taken = dict(self._taken)
        # Jobs are read before the roster, since a worker joins the roster before it takes a job.
        running = {each.workflow_id: each.executor_id or "" for each in self._queues.find("", RUNNING)}
        if dead := sorted(set(running.values()) - self._roster.listed()):
            self._report(f"These workers stopped responding, so their jobs are requeued: {', '.join(dead)}.")
            self._database.patiently(lambda: DBOS.recover_workflows(dead))
        for id_, work in taken.items():
            if running.get(id_) != self._name:
                work.cancel()

    def stop(self) -> None:
        """Stop this worker's jobs, and leave them to the other workers."""
        self._is_open = False
        for work in list(self._taken.values()):
            work.cancel()
