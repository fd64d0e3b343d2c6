"""A run as tracing spans. They contain names and figures, never a prompt, an output or a reason."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from crewline.journal.journal import Logged
from crewline.model import events, secrets
from crewline.model.jobs import AgentOutcome, GateOutcome
from crewline.model.states import RunState, TaskState
from crewline.model.text import storable
from crewline.reports.own_events import own_events

Value = str | int | float | bool


@dataclass(frozen=True)
class Span:
    seq: int
    """The sequence number of the event that ended the span."""
    trace: int
    id: int
    parent: int | None
    name: str
    start: float
    end: float
    attributes: dict[str, Value]
    failed: bool


def spans(run: str, logged: list[Logged]) -> Iterator[Span]:
    """The spans that have ended. Their ids are derived from the journal, so every process gives the same."""
    first = logged[0]
    started = first.event
    assert isinstance(started, events.RunStarted)

    def id_of(name: str, size: int = 8) -> int:
        return int.from_bytes(hashlib.sha256(f"{run} {first.at} {name!a}".encode()).digest()[:size])

    def span(
        id_: str, parent: str | None, name: str, start: float, end: Logged, more: Mapping[str, Value | None]
    ) -> Span:
        given = {"crewline.run.id": run, **more}
        known = {k: _safe(v) if isinstance(v, str) else v for k, v in given.items() if v is not None}
        ids = id_of("trace", 16), id_of(id_), id_of(parent) if parent else None
        return Span(end.seq, *ids, _safe(name), start, end.at, known, "error.type" in known)

    jobs: dict[str, tuple[Logged, events.JobStarted]] = {}
    tasks: dict[str, float] = {}

    def job_span(key: str, end: Logged, finished: events.StepFinished | None) -> Span:
        start, job = jobs.pop(key)
        name = f"invoke_agent {job.label}" if job.prompt else job.label
        parent = "run" if job.task is None else f"task {job.task}"
        return span(f"job {start.seq}", parent, name, start.at, end, _about_job(job, finished))

    def task_span(task: str, end: Logged, state: TaskState) -> Span:
        error = state.value if state is TaskState.FAILED else None
        about = {"crewline.task.id": task, "crewline.state": state.value, "error.type": error}
        return span(f"task {task}", "run", f"task {task}", tasks.pop(task, end.at), end, about)

    for each in own_events(logged):
        match event := each.event:
            case events.JobStarted():
                if event.key in jobs:
                    yield job_span(event.key, each, None)
                jobs[event.key] = each, event
                if event.task is not None:
                    tasks.setdefault(event.task, each.at)
            case events.StepFinished() if event.key in jobs:
                yield job_span(event.key, each, event)
            case events.TaskEnded():
                yield task_span(event.task, each, event.state)
            case events.DriveStopped() if event.state.ended:
                yield from [job_span(key, each, None) for key in list(jobs)]
                yield from [task_span(task, each, TaskState.CANCELLED) for task in list(tasks)]
                about = {
                    "gen_ai.operation.name": "invoke_workflow",
                    "gen_ai.workflow.name": started.workflow,
                    "crewline.state": event.state.value,
                    "crewline.replays": started.replays,
                    "error.type": event.state.value if event.state is RunState.FAILED else None,
                }
                yield span("run", None, f"invoke_workflow {started.workflow}", first.at, each, about)


def _about_job(job: events.JobStarted, finished: events.StepFinished | None) -> dict[str, Value | None]:
    about: dict[str, Value | None] = {"crewline.step.key": job.key, "crewline.task.id": job.task}
    if job.prompt:
        about |= {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.name": job.label,
            "gen_ai.provider.name": job.backend,
            "gen_ai.request.model": job.model,
        }
    if finished is None:
        return about | {"error.type": "interrupted"}
    if not job.prompt:
        return about | {"error.type": "red" if GateOutcome.model_validate(finished.value).red else None}
    outcome = AgentOutcome.model_validate(finished.value)
    return about | {
        "gen_ai.usage.input_tokens": outcome.usage.input_tokens or None,
        "gen_ai.usage.output_tokens": outcome.usage.output_tokens or None,
        "crewline.cost_usd": outcome.usage.cost_usd,
        "error.type": outcome.failure.kind.value if outcome.failure else None,
    }


def _safe(text: str) -> str:
    """Mask secrets, since the journal leaves ids unmasked, and drop what is not UTF-8, as protobuf needs."""
    return storable(secrets.mask(text))
