"""How proven work reaches the branch: directly, or through a pull request."""

from typing import Protocol

from crewline.engine.context import Cursor, Entry, Work
from crewline.engine.messages import commit_message
from crewline.model.events import Committed, TaskEnded, Warned
from crewline.model.proof import Candidate, Objection
from crewline.model.states import TaskState
from crewline.model.text import headline


class Overtaken(Exception):
    """The branch or the work has moved since the merge, so the work must be merged and proven again."""


class Lander(Protocol):
    async def merge(self, at: Cursor, work: Work, entry: Entry) -> Candidate:
        """The candidate for this entry of the queue."""

    async def land(self, at: Cursor, work: Work, candidate: Candidate) -> list[Objection]:
        """Land a proven candidate and call `record_landing`; or say why not; or raise `Overtaken`."""


def task_ending(at: Cursor, work: Work, candidate: Candidate, commit: str) -> TaskEnded:
    assert at.task and work.proven
    return TaskEnded(
        task=at.task.id,
        attempt=at.attempt.number,
        state=TaskState.DONE,
        commit=commit,
        evidence=work.proven.proof.evidence,
        summary=work.summary,
        files=candidate.changed[:200],
        facts=work.facts,
        edited_tests=work.proven.proof.edited_tests[:200],
    )


def record_landing(at: Cursor, work: Work, candidate: Candidate, commit: str) -> None:
    if work.waivers.in_use:
        at.run.ledger.record(Warned(text=work.waivers.in_use, waiver=True))
    if at.task:
        at.run.ledger.record(task_ending(at, work, candidate, commit))
    else:
        at.run.ledger.record(Committed(commit=commit, subject=headline(commit_message(at, work))))
