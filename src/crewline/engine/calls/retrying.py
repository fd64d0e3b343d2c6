"""Calls a role until it gives a valid result, doing for each kind of failure what that kind needs."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from crewline.backends.breaker import Breakers
from crewline.engine.asking import Rejected, ask_for_rounds
from crewline.engine.calls.following import follow_updates
from crewline.engine.calls.job import agent_job, casting
from crewline.engine.calls.making import adopt_call, make_call
from crewline.engine.calls.prompts import compose
from crewline.engine.context import Brief, Cursor, Run, Work
from crewline.engine.signals import Returned
from crewline.model.calls import Failure, FailureKind
from crewline.model.casting import stronger
from crewline.model.errors import Fault
from crewline.model.events import Paused
from crewline.model.jobs import AgentJob, AgentOutcome
from crewline.model.policy import Policy
from crewline.process.threads import blocking

_MOST_PAUSES = 48
_UNKNOWN_RESET = timedelta(minutes=15)
_NOT_A_ROUND = (FailureKind.USAGE_LIMIT, FailureKind.CONFIGURATION, FailureKind.INTERRUPTED)
_SPOILS_CONVERSATION = (FailureKind.CONTEXT_OVERFLOW, FailureKind.TIMEOUT, FailureKind.CRASH)


async def call_role(at: Cursor, work: Work, brief: Brief) -> AgentOutcome:
    role, most_usd = brief.role.name, brief.role.max_cost_usd
    failed: AgentOutcome | None = None
    while True:
        _check_bounds(at, work, brief)
        key = at.key(role)
        if not brief.reviewing or brief.since is not None:  # other reviewers share one tree, side by side
            await follow_updates(at, work, key, brief.reviewing)
        recorded = at.run.ledger.result(key, AgentOutcome)
        outcome = recorded or await _call(at, work, brief, key, failed)
        at.follow_crew(key)
        at.history.last_change = at.history.last_change if brief.reviewing else key
        work.move(at, outcome.commit)
        writes = at.run.crew.roles[role].writes
        work.files.note_edits(at.run, role, writes, outcome.read, outcome.commit)
        _keep_conversation(work, outcome)
        rounds, failure = work.rounds, outcome.failure
        at.history.calls[role] += not (failure and failure.kind is FailureKind.INTERRUPTED)
        rounds.calls[role] += not (failure and failure.kind in _NOT_A_ROUND)
        rounds.cost_usd[role] = rounds.cost_usd.get(role, 0) + (outcome.usage.cost_usd or 0)
        if most_usd and round(rounds.cost_usd[role], 9) > most_usd:
            at.run.ledger.warn(f"{role} went over its `max_cost_usd` of ${most_usd:.2f}, within one call.")
        if not failure:
            at.attempt.heard[role] = at.run.state.jobs[key].steering
            return outcome
        has_outgrown_conversation = outcome.continued and failure.kind is FailureKind.CONTEXT_OVERFLOW
        if not (outcome.falls_over or has_outgrown_conversation):
            if not recorded:  # after a resume, the provider is asked again at once
                _back_off(at.run, key, failure, at.history.failures[role, failure.kind])
            _count_failure(at, work, brief, failure, failed.failure if failed else None)
        failed = outcome


def _keep_conversation(work: Work, outcome: AgentOutcome) -> None:
    if outcome.failure and outcome.failure.kind in _SPOILS_CONVERSATION:
        work.conversations.pop(outcome.role, None)
    elif outcome.conversation:
        work.conversations[outcome.role] = outcome.conversation


async def _call(at: Cursor, work: Work, brief: Brief, key: str, failed: AgentOutcome | None) -> AgentOutcome:
    at = at.under_latest_crew()
    run, brief = at.run, replace(brief, role=at.run.crew.roles[brief.role.name])
    usual, outcome = casting(run, work, brief).backend or "", None

    def describe(backend: str, steering: int) -> AgentJob:
        job = agent_job(at, work, brief, key, backend, compose(at, work, brief, failed))
        return job.model_copy(update={"steering": steering})

    if cut_off := run.state.jobs.get(key):  # only the backend that began a call can read its output
        outcome = await adopt_call(run, await blocking(describe, cut_off.backend or usual, cut_off.steering))
    while outcome is None:
        if brief.reviewing and key not in run.state.jobs:
            at.check_heard()
        at.check_steering()
        backend, steering = Breakers(run.crew, run.state.journal).route(usual), run.state.steering.number
        outcome = await make_call(run, await blocking(describe, backend, steering), usual)
    return outcome


def _check_bounds(at: Cursor, work: Work, brief: Brief) -> None:
    role, most_calls, most_usd = brief.role.name, at.run.settings.limits.rounds, brief.role.max_cost_usd
    if not brief.reviewing and work.rounds.calls[role] >= most_calls:
        last = "".join(f"\nLast sent back because {each.text}" for each in at.history.objections)
        ask_for_rounds(at, work, f"{role} has used all {most_calls} calls that `limits.rounds` allows.{last}")
    if most_usd and round(work.rounds.cost_usd.get(role, 0), 9) >= most_usd:
        _stuck(at, work, brief, f"{role} has used the ${most_usd:.2f} that its `max_cost_usd` allows.")


def _stuck(at: Cursor, work: Work, brief: Brief, text: str) -> None:
    outcome = ask_for_rounds(at, work, text, brief.policy or brief.role.policy, who=brief.role.name)
    if brief.reviewing and isinstance(outcome, Rejected):  # another review would not change the work
        raise Returned(outcome.reason)


def _back_off(run: Run, key: str, failure: Failure, tries: int) -> None:
    backend, now, paused = run.state.jobs[key].backend or "", datetime.now(UTC), run.throttle.paused_until
    if failure.kind is FailureKind.CONFIGURATION:
        raise Fault(f"the backend {backend} can't work: {failure.message}")
    if failure.kind in (FailureKind.USAGE_LIMIT, FailureKind.TRANSIENT):
        floor = now + timedelta(seconds=min(2 * 4 ** min(tries, 5), 600))
        default = now + _UNKNOWN_RESET if failure.kind is FailureKind.USAGE_LIMIT else floor
        paused[backend] = max(failure.retry_at or default, floor, paused.get(backend, now))
        run.ledger.record(Paused(backend=backend, until=paused[backend], reason=failure.kind))


def _count_failure(at: Cursor, work: Work, brief: Brief, failure: Failure, before: Failure | None) -> None:
    """Returns if the role may be called again."""
    role, settings, failures = brief.role.name, at.run.settings, at.history.failures
    failures[role, failure.kind] += 1
    times = failures[role, failure.kind]
    match failure.kind:
        case FailureKind.CONFIGURATION | FailureKind.INTERRUPTED:
            return  # a person has let the run go on
        case FailureKind.CONTEXT_OVERFLOW:
            if not brief.reviewing and (tier := stronger(settings, work.tier or brief.role.tier)):
                work.tier = tier
                return
            text = f"context overflow: the task is too large for {role}. Split it, or say what to leave out."
        case FailureKind.INVALID_RESULT:
            if times == 1 or not before or before.kind is not failure.kind:
                return
            text = f"{role} gave an invalid result, and again when asked to repair it: {failure.message}"
        case _:
            # Hours of pause are only for a role that has no other way to go on.
            pauses = _MOST_PAUSES if (brief.policy or brief.role.policy) is Policy.ASK else 0
            if times <= (pauses if failure.kind is FailureKind.USAGE_LIMIT else settings.limits.fix_rounds):
                return
            text = f"{role} failed ({failure.kind}): {failure.message}\nFailures like this: {times}."
    failures[role, failure.kind] = 0
    _stuck(at, work, brief, text)
