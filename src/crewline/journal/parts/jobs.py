"""A run's checkpoints and jobs."""

from bisect import bisect_right
from dataclasses import dataclass

from pydantic import JsonValue

from crewline.model import events, keys
from crewline.model.base import Record
from crewline.model.calls import Usage


class _CiNames(Record):
    """The part of a CI report that later pull requests need."""

    names: list[str] = []


@dataclass
class JobView:
    """One agent call or gate run, as the journal shows it."""

    key: str
    task: str | None
    label: str
    started: float
    prompt: str | None = None
    backend: str | None = None
    ended: float | None = None
    finished: events.StepFinished | None = None
    given: str | None = None
    """The id of the blob with the job's exact input."""
    steering: int = 0
    """The number of the last steering command that the call's prompt included."""
    cut_off: Usage | None = None
    """What an interrupted call had used by then."""

    @property
    def usages(self) -> list[Usage]:
        return [each for each in (self.cut_off, self.finished and self.finished.usage) if each]


def total_cost(jobs: list[JobView]) -> float | None:
    known = [usage.cost_usd for job in jobs for usage in job.usages if usage.cost_usd is not None]
    return round(sum(known), 6) if known else None


def total_tokens(jobs: list[JobView]) -> int:
    return sum(usage.tokens for job in jobs for usage in job.usages)


class Jobs:
    def __init__(self) -> None:
        self.checkpoints: dict[str, JsonValue] = {}
        self._order: dict[str, int] = {}
        self.jobs: dict[str, JobView] = {}
        self._queue_jobs: dict[str, list[JobView]] = {}
        self.spent_usd = 0.0
        self.spent_tokens = 0
        self.conversation_places: dict[str, str] = {}
        """For each task, the workspace of its last conversation. The most recent comes last."""
        self.ci_checks: set[str] = set()
        """The names of the checks that the forge's CI has shown so far."""
        self.crews: list[events.CrewChanged] = []
        """Each change of crew since the run started."""
        self._crew_starts: list[int] = []

    def _fold_jobs(self, event: events.Event, at: float) -> None:
        if isinstance(event, events.StepFinished | events.Asked | events.WorkKept):
            self._order.setdefault(event.key, len(self._order))
        match event:
            case events.StepFinished():
                self._fold_checkpoint(event, at)
            case events.JobStarted():
                if earlier := self.jobs.get(event.key):  # an earlier start was withdrawn or interrupted
                    earlier.ended = earlier.ended or at
                job = JobView(event.key, event.task, event.label, at, event.prompt, event.backend)
                job.given, job.steering = event.job, event.steering
                job.cut_off = earlier.cut_off if earlier else None
                self.jobs[event.key] = job
                if wait := keys.queue_wait_of(event.key):
                    self._queue_jobs.setdefault(wait, []).append(job)
            case events.CutOff():
                self.jobs[event.key].cut_off = event.usage
                self._spend(event.usage)
            case events.CrewChanged():
                self.crews.append(event)
                self._crew_starts.append(len(self._order))

    def _fold_checkpoint(self, event: events.StepFinished, at: float) -> None:
        self.checkpoints[event.key] = event.value
        if event.usage:
            self._fold_call(event, event.usage)
        if job := self.jobs.get(event.key):
            job.finished, job.ended = event, job.ended or at
        elif keys.is_queue_wait(event.key):  # a proof that began during the wait may be abandoned
            for job in self._queue_jobs.pop(event.key, []):
                job.ended = job.ended or at
        elif keys.is_ci_report(event.key):
            self.ci_checks.update(_CiNames.model_validate(event.value).names)

    def _fold_call(self, event: events.StepFinished, usage: Usage) -> None:
        self._spend(usage)
        # An adopted call reports all its usage, including the part that was counted when it was cut off.
        match event.value, self.jobs.get(event.key):
            case {"adopted": True}, JobView(cut_off=Usage() as counted) as job:
                self._spend(counted, times=-1)
                job.cut_off = None
        match event.task, event.value:
            case str(task), {"conversation": {"workspace": str(workspace)}}:
                self.conversation_places.pop(task, None)
                self.conversation_places[task] = workspace

    def _spend(self, usage: Usage, times: int = 1) -> None:
        self.spent_usd += times * (usage.cost_usd or 0)
        self.spent_tokens += times * usage.tokens

    def crew_of(self, key: str) -> int:
        """The number of the crew under which the key was recorded. For a new key, the latest crew."""
        return bisect_right(self._crew_starts, self._order.get(key, len(self._order)))

    def is_older(self, key: str, other: str) -> bool:
        """Whether both keys are in the journal, and the first came first."""
        return key in self._order and self._order[key] < self._order.get(other, 0)

    @property
    def cost_usd(self) -> float | None:
        return total_cost(list(self.jobs.values()))

    def calls_by_role(self) -> dict[str, list[JobView]]:
        calls: dict[str, list[JobView]] = {}
        for job in self.jobs.values():
            if job.prompt:
                calls.setdefault(job.label, []).append(job)
        return calls

    @property
    def cost_is_estimate(self) -> bool:
        return any(
            job.finished and job.finished.usage and job.finished.usage.estimated for job in self.jobs.values()
        )
