"""What drivers and workers agree on: the DBOS queues, and what passes through them."""

import logging
from collections.abc import Sequence
from typing import Any

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus

from crewline.journal.postgres import FROZEN_S, Postgres
from crewline.model.base import Record
from crewline.model.jobs import AgentJob, AgentOutcome, GateJob, GateOutcome

# Two queues, so that a proof never waits behind an agent call that takes an hour.
AGENTS, GATES = "agents", "gates"
WORKFLOW = "job"
VERSION = "1"
POLL_S = 0.05
WAITING, RUNNING, ANSWERED = "ENQUEUED", "PENDING", "SUCCESS"


class QueuedJob(Record):
    job: AgentJob | GateJob


class Answer(Record):
    """A worker's reply. A fault is sent as text, since DBOS does not keep an exception's type."""

    outcome: AgentOutcome | GateOutcome | None = None
    fault: str = ""


def address(database: Postgres) -> tuple[str, str]:
    """The URL and the schema that DBOS uses."""
    return database.url.render_as_string(hide_password=False), f"{database.schema}_jobs"


class Queues:
    def __init__(self, database: Postgres) -> None:
        url, schema = address(database)
        self._patiently = database.patiently
        logging.getLogger("dbos").disabled = True  # it logs every retry, and we report only lasting failures
        self._patiently(lambda: DBOS.migrate(url, schema=schema))
        self._client = DBOSClient(
            system_database_url=url,
            dbos_system_schema=schema,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
            sys_db_idle_transaction_timeout_sec=FROZEN_S,
        )

    def register(self, most_per_worker: int) -> None:
        for name in (AGENTS, GATES):
            self._client.register_queue(
                name,
                worker_concurrency=most_per_worker,
                polling_interval_sec=POLL_S,
                on_conflict="always_update",
            )

    def put(self, id_: str, queue: str, job_json: str, backend: str) -> None:
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": queue,
            "workflow_id": id_,
            "app_version": VERSION,
            "attributes": {"backend": backend},
        }
        self._patiently(lambda: self._client.enqueue(options, job_json))

    def find(self, prefix: str, *states: str) -> list[WorkflowStatus]:
        return self._list(workflow_id_prefix=prefix or None, status=list(states), load_output=False)

    def calls_to(self, backend: str) -> int:
        return len(self._list(attributes={"backend": backend}, status=[WAITING, RUNNING], load_output=False))

    def by_id(self, ids: Sequence[str]) -> dict[str, WorkflowStatus]:
        return {each.workflow_id: each for each in self._list(workflow_ids=list(ids))} if ids else {}

    def _list(self, **wanted: Any) -> list[WorkflowStatus]:
        return self._patiently(lambda: self._client.list_workflows(load_input=False, **wanted))

    def delete(self, *ids: str) -> None:
        self._patiently(lambda: self._client.delete_workflows(list(ids)))

    def clear(self, run: str) -> None:
        """Delete all of a run's jobs. A worker stops a job when it sees that the job is gone."""
        jobs = self._list(workflow_id_prefix=f"{run}/", load_output=False)
        self.delete(*(each.workflow_id for each in jobs))

    def close(self) -> None:
        self._client.destroy()
