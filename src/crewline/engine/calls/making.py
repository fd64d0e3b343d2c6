"""Makes one agent call and records it, or adopts one that finished just before a crash."""

import asyncio
import contextlib
import sys

from crewline.backends.breaker import Breakers
from crewline.engine.calls.budget import check_budget, spent_budget
from crewline.engine.context import Run
from crewline.git.checkout import changed_since, glance
from crewline.jobs.executor import Withheld
from crewline.model import keys
from crewline.model.events import Degraded, JobStarted, StepFinished
from crewline.model.jobs import AgentJob, AgentOutcome, Job
from crewline.model.text import headline, plain, some
from crewline.process.threads import blocking
from crewline.sandbox.table import is_sandboxed


async def make_call(run: Run, job: AgentJob, usual_backend: str) -> AgentOutcome:
    backend = job.backend_name
    adopted = outcome = await run.executor.adopt(job) if job.key in run.state.jobs else None
    # The executor keeps this limit across runs. Here it lets a call that had to wait see the budget.
    slot = run.throttle.slots.setdefault(backend, asyncio.Semaphore(job.backend.parallel or sys.maxsize))
    while outcome is None:
        async with slot:
            with contextlib.suppress(Withheld):
                outcome = await _start(run, job, usual_backend)
    falls_over = Breakers(run.crew, run.state.journal).record_call(backend, outcome.failure)
    outcome = outcome.model_copy(update={"adopted": adopted is not None, "falls_over": falls_over})
    run.ledger.record(StepFinished.of(job.key, outcome, job.task, _note(outcome)))
    run.executor.forget(job)
    return outcome


def may_start(run: Run, job: Job) -> bool:
    """Whether a queued job may still start. Much can change while it waits for a worker."""
    if run.throttle.is_halted or run.is_late:
        return False
    if isinstance(job, AgentJob):
        return spent_budget(run) is None and run.throttle.pause_s(job.backend_name) <= 0
    return True


async def _start(run: Run, job: AgentJob, usual_backend: str) -> AgentOutcome:
    journal, backend = run.state.journal, job.backend_name
    # In short sleeps by the wall clock, which goes on while a laptop is suspended.
    while (left := run.throttle.pause_s(backend)) > 0:
        run.check_may_go_on()
        await asyncio.sleep(min(left, 1))
    run.check_may_go_on()
    check_budget(run)
    if backend != usual_backend:
        text = f"the circuit breaker of the backend {usual_backend} was open, so calls went to {backend}."
        key = keys.under("breaker", usual_backend, backend)
        run.ledger.record(Degraded(key=key, task=None, policy="breaker", text=text))
    without_secrets = job.model_dump_json(exclude={"backend": {"env"}, "mcp_servers": {"__all__": {"env"}}})
    run.ledger.record(JobStarted.of_call(job, journal.put(without_secrets)))
    can_reach_checkout = not (journal.is_shared or is_sandboxed(job.recipe))
    return await (_watching_checkout(run, job) if can_reach_checkout else run.executor.call(job))


async def _watching_checkout(run: Run, job: AgentJob) -> AgentOutcome:
    """Nothing keeps this agent from the user's checkout, so at least the user is told of a change."""
    before = await blocking(glance, run.repo)
    outcome = await run.executor.call(job)
    if changed := await blocking(changed_since, run.repo, before):
        run.ledger.warn(
            f"your checkout changed while an agent worked with no sandbox: {plain(some(changed, 20))}. "
            "Your own edits look the same. If these are not yours, see `git status`: nothing was reverted."
        )
    return outcome


def _note(outcome: AgentOutcome) -> str:
    if outcome.failure:
        return f"{outcome.role}: {outcome.failure.kind}: {headline(outcome.failure.message, 200)}"
    result = outcome.result or {}
    said = result.get("status") or result.get("verdict")
    return f"{outcome.role} says {said}" if said else f"{outcome.role} answered"
