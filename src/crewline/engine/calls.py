"""One agent call as a recorded step."""

import asyncio
import contextlib
import sys
import time
from datetime import UTC, datetime

from crewline.backends.table import BACKENDS
from crewline.engine import breaker
from crewline.engine.budget import spent_budget, within_budget
from crewline.engine.prompts import Request, compose
from crewline.engine.run import Run
from crewline.engine.scope import Scope
from crewline.git.checkout import changed_since, glance
from crewline.jobs.executor import Withheld
from crewline.jobs.terminal import has_terminal
from crewline.model.calls import Access
from crewline.model.casting import cast
from crewline.model.contracts import Contract
from crewline.model.events import Degraded, JobStarted, StepFinished
from crewline.model.jobs import AgentJob, AgentOutcome, Job
from crewline.model.settings import BackendKind, SandboxMode
from crewline.model.text import headline, plain, some
from crewline.process.threads import blocking
from crewline.sandbox.table import is_sandboxed


def backend_name(scope: Scope, request: Request) -> str:
    return cast(scope.run.settings, request.role, None if request.reviewing else scope.tier)[0] or ""


async def make_call(scope: Scope, request: Request, key: str, failed: AgentOutcome | None) -> AgentOutcome:
    run, ledger, usual = scope.run, scope.run.ledger, backend_name(scope, request)
    # A call that a crash cut off is read by the backend that made it.
    backend = (key in ledger.jobs and ledger.jobs[key].backend) or breaker.route(run, usual)
    job = await blocking(_job, scope, request, key, failed, backend)
    adopted = outcome = await run.executor.adopt(job) if key in ledger.jobs else None
    while outcome is None:
        # The executor keeps this limit across runs. Here it lets a call that had to wait see the budget.
        async with run.calls.setdefault(backend, asyncio.Semaphore(job.backend.parallel or sys.maxsize)):
            with contextlib.suppress(Withheld):
                outcome = await _started(run, job, usual)
    falls_over = breaker.note(run, backend, outcome.failure)
    outcome = outcome.model_copy(update={"adopted": adopted is not None, "falls_over": falls_over})
    value = outcome.model_dump(mode="json")
    ledger.record(StepFinished(key=key, value=value, task=job.task, usage=outcome.usage, note=_note(outcome)))
    run.executor.forget(job)
    return outcome


def may_start(run: Run, job: Job) -> bool:
    """What was checked before the job was queued may have changed while it waits for a worker."""
    if run.halted or run.is_late:
        return False
    return not isinstance(job, AgentJob) or (
        spent_budget(run) is None and _pause_s(run, job.backend_name) <= 0
    )


async def _started(run: Run, job: AgentJob, usual: str) -> AgentOutcome:
    ledger, backend = run.ledger, job.backend_name
    await _out_of_pause(run, backend)
    run.go_on()
    within_budget(run)
    if backend != usual:
        text = f"the circuit breaker of the backend {usual} was open, so calls went to {backend}."
        ledger.record(Degraded(key=f"breaker/{usual}/{backend}", task=None, policy="breaker", text=text))
    given = ledger.journal.put(
        job.model_dump_json(exclude={"backend": {"env"}, "mcp_servers": {"__all__": {"env"}}})
    )
    ledger.record(
        JobStarted(
            key=job.key,
            task=job.task,
            label=job.role,
            prompt=job.prompt,
            backend=backend,
            model=job.model,
            job=given,
        )
    )
    can_reach_checkout = not (ledger.journal.is_shared or is_sandboxed(job.recipe))
    return await (_watched(run, job) if can_reach_checkout else run.executor.call(job))


async def _watched(run: Run, job: AgentJob) -> AgentOutcome:
    """Nothing keeps this agent from the user's checkout, so at least they are told."""
    before = await blocking(glance, run.repo)
    outcome = await run.executor.call(job)
    if changed := await blocking(changed_since, run.repo, before):
        run.ledger.warn(
            f"your checkout changed while an agent worked with no sandbox: {plain(some(changed, 20))}. "
            "Your own edits look the same. If these are not yours, see `git status`: nothing was reverted."
        )
    return outcome


def _job(scope: Scope, request: Request, key: str, failed: AgentOutcome | None, chosen: str) -> AgentJob:
    run, role, settings = scope.run, request.role, scope.run.settings
    name, tier_model = cast(settings, role, None if request.reviewing else scope.tier)
    backend, tier_model = run.frozen.crew.backend(chosen or None), tier_model if chosen == name else None
    limits = run.limits
    if role.timeout_s:  # it may be longer than the settings', but not than the deadline
        left = run.frozen.deadline - time.time() if run.frozen.deadline else role.timeout_s
        limits = limits.model_copy(update={"timeout_s": max(min(role.timeout_s, left), 0.1)})
    own_model = role.model if role.model and BACKENDS[backend.kind].knows(role.model) else None
    # A worker with no sandbox narrows this itself.
    is_free = (
        settings.sandbox is SandboxMode.NONE
        or run.ledger.journal.is_shared
        or is_sandboxed(run.frozen.recipe)
    )
    access = Access.FULL if is_free else Access.EDIT
    prompt = compose(scope, request, failed)
    verify = [scope.task.verify] if scope.task and scope.task.verify else []
    is_first = scope.task is not None and scope.attempts[role.name] == 1 and failed is None
    has_screen = (
        run.frozen.watch and backend.kind not in (BackendKind.API, BackendKind.ACP) and has_terminal()
    )
    return AgentJob(
        run=run.id,
        key=key,
        task=scope.task_id,
        commit=scope.commit,
        recipe=run.frozen.recipe,
        limits=limits,
        deadline=run.frozen.deadline,
        role=role.name,
        contract=request.contract,
        json_schema=run.frozen.crew.contracts.get(request.contract),
        require=request.require,
        mcp_servers={
            name: settings.mcp_servers[name] for name in role.mcp_servers if name in settings.mcp_servers
        },
        max_cost_usd=role.max_cost_usd and role.max_cost_usd - scope.rounds.spent.get(role.name, 0),
        attempt=scope.attempts[role.name],
        prompt=run.ledger.journal.put(prompt.text),
        attachments=prompt.attachments,
        backend=backend,
        backend_name=chosen,
        model=own_model or tier_model or backend.model,
        access=access if role.may_write(request.contract) else Access.READ,
        tools=role.tools,
        commands=[command for gate in settings.gates for command in (gate.run, gate.fix) if command] + verify,
        watch=is_first and request.contract == Contract.WORK and has_screen,
    )


def _pause_s(run: Run, backend: str) -> float:
    return (run.paused[backend] - datetime.now(UTC)).total_seconds() if backend in run.paused else 0


async def _out_of_pause(run: Run, backend: str) -> None:
    # In short sleeps by the wall clock, which goes on while a laptop is suspended.
    while (left := _pause_s(run, backend)) > 0:
        run.go_on()
        await asyncio.sleep(min(left, 1))


def _note(outcome: AgentOutcome) -> str:
    if outcome.failure:
        return f"{outcome.role}: {outcome.failure.kind}: {headline(outcome.failure.message, 200)}"
    result = outcome.result or {}
    said = result.get("status") or result.get("verdict")
    return f"{outcome.role} says {said}" if said else f"{outcome.role} answered"
