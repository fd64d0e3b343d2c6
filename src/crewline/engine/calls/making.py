"""Makes one agent call and records it, or adopts one that finished just before a crash."""

import asyncio
import contextlib
import sys

from crewline.backends.breaker import Breakers
from crewline.engine.calls.budget import check_budget, is_budget_spent
from crewline.engine.context import Run
from crewline.git.checkout import changed_since, checkout_state
from crewline.jobs.executor import Withheld
from crewline.model import keys
from crewline.model.events import Degraded, JobStarted, StepFinished
from crewline.model.jobs import AgentJob, AgentOutcome, Job
from crewline.model.text import headline, plain, some
from crewline.process.threads import blocking
from crewline.sandbox.table import is_sandboxed


async def make_call(run: Run, job: AgentJob, usual_backend: str) -> AgentOutcome | None:
    """Make the call once its backend is free, and record the outcome.

    Returns None if a steering command arrived before the call started, since the prompt may then be outdated.
    """
    backend, outcome = job.backend_name, None
    # The executor enforces this limit too, across runs. Waiting here lets a call check the budget just before
    # it starts.
    slot = run.throttle.slots.setdefault(backend, asyncio.Semaphore(job.backend.parallel or sys.maxsize))
    while outcome is None:
        async with slot:
            if not await _wait_for_backend(run, job):
                return None
            with contextlib.suppress(Withheld):
                outcome = await _start(run, job, usual_backend)
    return _recorded(run, job, outcome)


async def adopt_call(run: Run, job: AgentJob) -> AgentOutcome | None:
    """Record the outcome of a call that finished while no driver was running, if there is one."""
    outcome = await run.executor.adopt(job)
    return outcome and _recorded(run, job, outcome.model_copy(update={"adopted": True}))


def _recorded(run: Run, job: AgentJob, outcome: AgentOutcome) -> AgentOutcome:
    falls_over = Breakers(run.crew, run.state.journal).record_call(job.backend_name, outcome.failure)
    outcome = outcome.model_copy(update={"falls_over": falls_over})
    run.ledger.record(StepFinished.of(job.key, outcome, job.task, _note(outcome)))
    run.executor.forget(job)
    return outcome


def may_start(run: Run, job: Job) -> bool:
    """Whether a queued job may still start. Much can change while it waits for a worker."""
    if run.is_blocked or run.is_past_deadline:
        return False
    if isinstance(job, AgentJob):
        is_paused = run.throttle.pause_s(job.backend_name) > 0
        return not (is_budget_spent(run) or is_paused or _is_outdated(run, job))
    return True


def _is_outdated(run: Run, job: AgentJob) -> bool:
    return run.state.steering.last_command > job.steering


async def _wait_for_backend(run: Run, job: AgentJob) -> bool:
    """Wait until the backend's pause is over. Returns False if a steering command arrives first."""
    while True:
        run.state.refresh()
        if _is_outdated(run, job):
            return False
        run.check_may_continue()
        if (left := run.throttle.pause_s(job.backend_name)) <= 0:
            return True
        # Sleep in short steps, since the wall clock keeps running while a laptop is suspended.
        await asyncio.sleep(min(left, 1))


async def _start(run: Run, job: AgentJob, usual_backend: str) -> AgentOutcome:
    journal, backend = run.state.journal, job.backend_name
    check_budget(run)
    if backend != usual_backend:
        text = f"the backend {usual_backend} kept failing, so its circuit breaker sent calls to {backend}."
        key = keys.under("breaker", usual_backend, backend)
        run.ledger.record(Degraded(key=key, task=None, policy="breaker", text=text))
    without_secrets = job.model_dump_json(exclude={"backend": {"env"}, "mcp_servers": {"__all__": {"env"}}})
    run.ledger.record(JobStarted.of_call(job, journal.put(without_secrets)))
    can_reach_checkout = not (journal.is_shared or is_sandboxed(job.recipe))
    return await (_watching_checkout(run, job) if can_reach_checkout else run.executor.call(job))


async def _watching_checkout(run: Run, job: AgentJob) -> AgentOutcome:
    """Make a call that has no sandbox, and warn if the user's checkout changes meanwhile."""
    before = await blocking(checkout_state, run.repo)
    outcome = await run.executor.call(job)
    if changed := await blocking(changed_since, run.repo, before):
        run.ledger.warn(
            f"your checkout changed while an agent worked with no sandbox: {plain(some(changed, 20))}. "
            "If you did not make these changes, check `git status`. crewline has reverted nothing."
        )
    return outcome


def _note(outcome: AgentOutcome) -> str:
    """The line that the progress log shows for this outcome."""
    if outcome.failure:
        return f"{outcome.role}: {outcome.failure.kind}: {headline(outcome.failure.message, 200)}"
    result = outcome.result or {}
    said = result.get("status") or result.get("verdict")
    return f"{outcome.role} says {said}" if said else f"{outcome.role} answered"
