"""The message of a commit that lands."""

from crewline.engine.context import Cursor, Work
from crewline.forges.text import defused
from crewline.model.habits import FINGERPRINT, subject_values
from crewline.model.syntax.templates import BadTemplate, render
from crewline.model.task import Task
from crewline.model.text import headline, plain
from crewline.model.titles import first_line, fitted, title_of

_LONGEST_PART = 4000
_AUTOSQUASH = ("fixup!", "squash!", "amend!")
"""A rebase would fold a commit with such a subject into another."""


def commit_message(at: Cursor, work: Work) -> str:
    summary = _summary(work)
    subject = commit_subject(at, work)
    request = _left_out_of_the_title(at.task) if at.task else ""
    repeats_subject = summary == subject or (not at.task and summary in subject)
    trailers = _trailers(at) if at.run.settings.git.trailers else []
    parts = [subject, request, "" if repeats_subject else summary, "\n".join(trailers)]
    message = "\n\n".join(dict.fromkeys(filter(None, parts))) + "\n"
    return defused(message, at.run.frozen.target) if at.run.frozen.target else message


def commit_subject(at: Cursor, work: Work) -> str:
    proposal = fitted(work.proposed.subject)
    return subject_with(at, work, "" if proposal.startswith(_AUTOSQUASH) else proposal)


def subject_with(at: Cursor, work: Work, proposal: str) -> str:
    """Render `git.subject` with an author's proposal.

    Outside a task, the step's id serves as the task's id, and the first line of its summary as the title.
    """
    run = at.run
    title = fitted(at.task.title if at.task else _summary(work)) or fitted(at.task_id or at.step)
    values = subject_values(
        at.task_id or at.step, title, proposal, run.state.started.input, run.frozen.inputs
    )
    try:
        return first_line(render(run.settings.git.subject, values)) or title
    except BadTemplate:  # the template worked when the run started. One odd title must not cost proven work
        return title


def _summary(work: Work) -> str:
    return plain("\n\n".join(dict.fromkeys([*work.step_summaries, work.summary]))).strip()[:_LONGEST_PART]


def _left_out_of_the_title(task: Task) -> str:
    """The task's full text, if its title is only a shortened form. Otherwise empty."""
    if task.title == title_of(task.body) != first_line(task.body):
        return plain(task.body).strip()[:_LONGEST_PART]
    return "" if fitted(task.title) == first_line(task.title) else plain(task.title).strip()[:_LONGEST_PART]


def _trailers(at: Cursor) -> list[str]:
    task, trailers = at.task, [f"Crewline-Run: {at.run.id}"]
    if task:
        trailers.append(f"Crewline-Task: {headline(task.id, 200)}")
        if task.file and not task.tracked:  # an untracked file can't be marked done, so the commit says it
            trailers.append(f"{FINGERPRINT}: {task.fingerprint}")
    return trailers
