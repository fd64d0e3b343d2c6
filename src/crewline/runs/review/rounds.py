"""Each round of work, what reviewers found in it, and why it was sent back."""

from dataclasses import dataclass, field

from pydantic import ValidationError

from crewline.journal.state import RunView
from crewline.model import events, keys
from crewline.model.contracts import Finding, Review
from crewline.model.jobs import AgentOutcome


@dataclass(frozen=True)
class Remark:
    """A finding, with who made it and on which version."""

    finding: Finding
    role: str
    task: str | None
    commit: str
    is_open: bool
    """Whether the finding is in that reviewer's last review of the work."""

    @property
    def path(self) -> str:
        return (self.finding.path or "").removeprefix("./")


@dataclass
class Round:
    summaries: list[tuple[str, str]] = field(default_factory=list)
    """What each author said, with its role."""
    reviews: list[tuple[str, Review]] = field(default_factory=list)
    """Each review, with its reviewer's role."""
    sent_back: list[events.SentBack] = field(default_factory=list)
    named_tests: object = None
    """What the author gave as `tests`."""


def remarks_of(view: RunView, task: str | None) -> list[Remark]:
    """All findings on a task. With no task, all those of the run."""
    reviews = []
    for job in view.tasks[task].jobs if task else view.jobs.values():
        if job.finished and (call := _call(job.finished)) and (review := _review(call)):
            reviews.append((job.task, keys.step_name(job.key), call, review))
    last = {(id_, step, call.role): review for id_, step, call, review in reviews}
    return [
        Remark(finding, call.role, id_, call.read, last[id_, step, call.role] is review)
        for id_, step, call, review in reviews
        for finding in review.findings
    ]


def rounds_of(view: RunView, task: str | None) -> dict[tuple[str | None, str], list[Round]]:
    """The rounds of each task, keyed by (task, ""), and of each step outside tasks, by (None, step)."""
    found: dict[tuple[str | None, str], list[Round]] = {}
    for event in (each.event for each in view.journal.read(view.id)):
        if not isinstance(event, events.SentBack | events.StepFinished) or task not in (None, event.task):
            continue
        if isinstance(event, events.SentBack):
            step = "" if event.task else keys.step_sent_back(event.key)
            found.setdefault((event.task, step), [Round()])[-1].sent_back.append(event)
        elif (call := _call(event)) and call.result:
            step = "" if event.task else keys.step_name(event.key)
            rounds = found.setdefault((event.task, step), [Round()])
            if rounds[-1].sent_back:
                rounds.append(Round())
            if review := _review(call):
                rounds[-1].reviews.append((call.role, review))
            else:
                said = call.result.get("summary") or call.result.get("question") or ""
                rounds[-1].summaries.append((call.role, str(said)))
                rounds[-1].named_tests = call.result.get("tests")
    return found


def _call(event: events.StepFinished) -> AgentOutcome | None:
    is_call = isinstance(event.value, dict) and event.value.get("kind") == "agent"
    return AgentOutcome.model_validate(event.value) if is_call else None


def _review(call: AgentOutcome) -> Review | None:
    try:
        return Review.model_validate(call.result)
    except ValidationError:
        return None
