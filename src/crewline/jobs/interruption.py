"""Tells a running agent call when a person's command ends it.

The call polls the journal itself, since it may be on a worker.
"""

from crewline.journal.journal import Journal
from crewline.model.calls import Failure, FailureKind
from crewline.model.events import Steered
from crewline.model.jobs import AgentJob
from crewline.model.steering import ends_call

BY_A_PERSON = Failure(kind=FailureKind.INTERRUPTED, message="A person stopped it.")
WITH_ITS_RUN = Failure(kind=FailureKind.INTERRUPTED, message="The run was stopped while it worked.")


class Interruption:
    def __init__(self, job: AgentJob, journal: Journal) -> None:
        self._job, self._journal, self._seen = job, journal, job.steering

    def is_due(self) -> bool:
        while event := self._journal.steering(self._job.run, self._seen + 1):
            if isinstance(event, Steered) and ends_call(event.action, self._job.task):
                return True
            self._seen += 1
        return False
