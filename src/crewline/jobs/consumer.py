"""The worker's side of the queues: it takes jobs, holds a lease, and hands on those of the dead."""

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
_MOST_TAKEOVERS = 20  # or a job that kills its worker would go round for ever


class Consumer:
    def __init__(self, database: Postgres, name: str, lease_s: float, say: Callable[[str], None]) -> None:
        self._database, self._name, self._lease_s, self._say = database, name, lease_s, say
        self._queues, self._roster = Queues(database), Roster(database)
        self._taken: dict[str, Future[Answer]] = {}
        self._is_open = True

    def start(self, slots: int, do: Callable[[str], Coroutine[None, None, Answer]]) -> None:
        """`do` gets each order, on the loop that is running now."""
        loop, (url, schema) = asyncio.get_running_loop(), address(self._database)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=_MOST_TAKEOVERS)
        def job(order: str) -> str:
            id_, answer = DBOS.workflow_id or "", None
            if self._is_open:
                self._taken[id_] = asyncio.run_coroutine_threadsafe(do(order), loop)
                with contextlib.suppress(CancelledError):
                    answer = self._taken[id_].result()
                del self._taken[id_]
            if answer is None and not self._is_open:
                threading.Event().wait()  # with no answer, it goes to another worker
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
        # DBOS has one limit for all the workers of a queue, so the slots that we lack count as busy.
        busy = dbos._active_workflows_set.count_for_queue
        dbos._active_workflows_set.count_for_queue = lambda queue_name: (  # type: ignore[method-assign]
            busy(queue_name) + MOST_SLOTS - slots
        )
        self._roster.join(self._name, self._lease_s)
        self._queues.register(MOST_SLOTS)
        DBOS.launch()

    def serve(self) -> None:
        """In a thread of its own, which no job can hold up. Returns if the others gave it up for dead."""
        heard = steady_since = time.monotonic()
        while True:
            try:
                if not self._roster.renew(self._name, self._lease_s):
                    return
                # If the database was away, the others could not renew either, and get a whole lease to do so.
                if (now := time.monotonic()) - heard > self._lease_s / 2:
                    steady_since = now
                heard = now
                self._tend(now - steady_since > self._lease_s)
            except Fault as fault:
                self._say(str(fault))
            time.sleep(min(self._lease_s / 5, 1))

    def _tend(self, may_judge: bool) -> None:
        if may_judge:
            self._roster.strike_off_the_silent()
        taken = dict(self._taken)
        # In this order: a worker joins before it takes a job.
        running = {each.workflow_id: each.executor_id or "" for each in self._queues.find("", RUNNING)}
        if dead := sorted(set(running.values()) - self._roster.listed()):
            self._say(f"Handing on the jobs of {', '.join(dead)}.")
            self._database.patiently(lambda: DBOS.recover_workflows(dead))
        for id_, work in taken.items():
            if running.get(id_) != self._name:
                work.cancel()

    def stop(self) -> None:
        """Its jobs are stopped, and left to the others."""
        self._is_open = False
        for work in list(self._taken.values()):
            work.cancel()
