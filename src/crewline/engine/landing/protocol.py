"""How proven work reaches the branch: directly, or through a pull request."""

from typing import Protocol

from crewline.engine.context import Cursor, Entry, Work
from crewline.engine.messages import commit_message
from crewline.engine.proving.criteria import criteria_of
from crewline.model.criteria import about_each
from crewline.model.events import Committed, TaskEnded, Warned
from crewline.model.proof import Candidate, Objection
from crewline.model.states import TaskState
from crewline.model.text import headline


class Overtaken(Exception):
    """The branch or the work has moved since the merge, so the work must be merged and proven again."""


class Lander(Protocol):
    async def merge(self, at: Cursor, work: Work, entry: Entry) -> Candidate:
        """Make the candidate for this entry of the queue."""

    async def land(self, at: Cursor, work: Work, candidate: Candidate) -> list[Objection]:
        """Land a proven candidate and call `record_landing`, or return objections, or raise `Overtaken`."""


def task_ending(at: Cursor, work: Work, candidate: Candidate, commit: str) -> TaskEnded:
    """The event that records the task as landed in this commit."""
    assert at.task and work.proven
    proof, criteria = work.proven.proof, criteria_of(at, work)
    return TaskEnded(
        task=at.task.id,
        attempt=at.attempt.number,
        state=TaskState.DONE,
        commit=commit,
        evidence=proof.evidence,
        summary=work.summary,
        files=candidate.changed[:200],
        facts=proof.facts,
        edited_tests=proof.edited_tests[:200],
        criteria=criteria,
        doubts=[*proof.reservations, *about_each(criteria, only_problems=True)],
        untested=proof.untested,
        skipped=proof.skipped,
    )


def record_landing(at: Cursor, work: Work, candidate: Candidate, commit: str) -> None:
    if work.waivers.in_use:
        at.run.ledger.record(Warned(text=work.waivers.in_use, waiver=True))
    if at.task:
        at.run.ledger.record(task_ending(at, work, candidate, commit))
    else:
        for doubt in work.proven.proof.reservations if work.proven else []:
            at.run.ledger.warn(f"{at.step}: {doubt}")
        at.run.ledger.record(Committed(commit=commit, subject=headline(commit_message(at, work))))
