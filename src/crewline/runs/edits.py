"""Finds a task's edits that are not in the journal: those of a running call, or of a person who took it."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

from crewline.git.command import GitError
from crewline.jobs.preparation import receipt
from crewline.journal.parts.jobs import JobView
from crewline.journal.state import RunView
from crewline.model.calls import Access
from crewline.model.jobs import AgentJob, AgentOutcome
from crewline.runs.project import Project
from crewline.workspace.pool import Pool
from crewline.workspace.taken import Taken

_TRIES = 5


@dataclass(frozen=True)
class Edits:
    change: tuple[str, str] | None = None
    """All of the task's work with these edits, as a base and a tree or commit. None if there are none."""
    note: str = ""
    """What a person must know to read the task's diff."""


def edits_so_far(project: Project, view: RunView, id_: str) -> Edits:
    """The latest edits of a task that has not landed."""
    task = view.tasks[id_]
    attempt = view.steering.attempt_of(id_)
    taken = Taken(project.repo, view.id, attempt)
    if task.is_taken and (base := taken.base) and (tree := _with_retries(taken.workspace.peek)):
        return Edits((base, tree), f"These are the files in {taken.path}, which you have not given back yet.")
    # Work that a person handed in or dropped has replaced what earlier calls made.
    calls = [
        job for job in task.jobs if job.prompt and job.given and (job.steering >= attempt or task.held_by)
    ]
    for call in reversed(calls):
        job = AgentJob.model_validate_json(project.journal.get(call.given or ""))
        if job.access is not Access.READ and call.steering >= task.first_attempt:
            return _of_call(project, view, call, job)
    return Edits()


def _of_call(project: Project, view: RunView, call: JobView, job: AgentJob) -> Edits:
    work = view.work.get(job.task)
    if work and work.commit != job.commit and (call.finished or call.ended):
        return Edits()  # the work has moved on since
    base = work.base if work and work.commit == job.commit else job.commit
    if call.finished:
        return Edits((base, AgentOutcome.model_validate(call.finished.value).commit))
    if project.is_shared:
        return Edits(
            note="The call is running on a worker, so this shows the work as of the last finished call."
        )
    pool = Pool(project.repo)
    if not (files := _with_retries(lambda: pool.peek(receipt(pool, job)))):
        return Edits()
    state = "was cut short" if call.ended else "is still working"
    return Edits((base, files), f"{call.label} {state}. These are its edits so far.")


def _with_retries(peek: Callable[[], str | None]) -> str | None:
    """Try several times, since a file that is being edited may vanish between being listed and read."""
    for _ in range(_TRIES - 1):
        with contextlib.suppress(GitError, FileNotFoundError):
            return peek()
    return peek()
