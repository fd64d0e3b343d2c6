"""Calls a role until it gives a valid result, and handles each kind of failed call."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from crewline.backends.breaker import Breakers
from crewline.engine.asking import ANSWER_TO_RETRY, Rejected, ask_for_rounds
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
    role = brief.role.name
    failed: AgentOutcome | None = None
    while True:
        _check_bounds(at, work, brief)
        key = at.key(role)
        # Reviewers that have no `since` share one tree side by side, so none of them may move it.
        if not brief.reviewing or brief.since is not None:
            await follow_updates(at, work, key, brief.reviewing)
        recorded = at.run.ledger.result(key, AgentOutcome)
        outcome = recorded or await _call(at, work, brief, key, failed)
        at.follow_crew(key)
        if not brief.reviewing:
            at.history.last_change = key
        work.move(at, outcome.commit)
        writes = at.run.crew.roles[role].writes
        work.files.note_edits(at.run, role, writes, outcome.read, outcome.commit)
        _keep_conversation(work, outcome)
        _count_call(at, work, brief, outcome)
        failure = outcome.failure
        if not failure:
            at.attempt.notes_seen[role] = at.run.state.jobs[key].steering
            return outcome
        has_outgrown_conversation = outcome.continued and failure.kind is FailureKind.CONTEXT_OVERFLOW
        if not (outcome.falls_over or has_outgrown_conversation):
            if not recorded:  # a resume tries the provider again at once
                _back_off(at.run, key, failure, at.history.failures[role, failure.kind])
            _count_failure(at, work, brief, failure, failed.failure if failed else None)
        failed = outcome


def _count_call(at: Cursor, work: Work, brief: Brief, outcome: AgentOutcome) -> None:
    """Count the call and its cost towards the role's limits."""
    role, most_usd, rounds = brief.role.name, brief.role.max_cost_usd, work.rounds
    failure_kind = outcome.failure.kind if outcome.failure else None
    at.history.calls[role] += failure_kind is not FailureKind.INTERRUPTED
    rounds.calls[role] += failure_kind not in _NOT_A_ROUND
    rounds.cost_usd[role] = rounds.cost_usd.get(role, 0) + (outcome.usage.cost_usd or 0)
    if most_usd and rounds.spent_by(role) > most_usd:
        at.run.ledger.warn(f"{role} went over its `max_cost_usd` of ${most_usd:.2f}, within one call.")


def _keep_conversation(work: Work, outcome: AgentOutcome) -> None:
    if outcome.failure and outcome.failure.kind in _SPOILS_CONVERSATION:
        work.conversations.pop(outcome.role, None)
    elif outcome.conversation:
        work.conversations[outcome.role] = outcome.conversation


async def _call(at: Cursor, work: Work, brief: Brief, key: str, failed: AgentOutcome | None) -> AgentOutcome:
    """Adopt the call under this key if it finished during a crash, or else make it under the latest crew."""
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
            at.check_notes_seen()
        at.check_steering()
        backend, steering = Breakers(run.crew, run.state.journal).route(usual), run.state.steering.number
        outcome = await make_call(run, await blocking(describe, backend, steering), usual)
    return outcome


def _check_bounds(at: Cursor, work: Work, brief: Brief) -> None:
    """Ask a person before a call that would exceed `limits.rounds` or the role's `max_cost_usd`."""
    role, most_calls, most_usd = brief.role.name, at.run.settings.limits.rounds, brief.role.max_cost_usd
    if not brief.reviewing and work.rounds.calls[role] >= most_calls:
        last = "".join(f"\nThe work was last sent back because {each.text}" for each in at.history.objections)
        text = f"{role} has used all {most_calls} calls that `limits.rounds` allows, and is not done.{last}"
        ask_for_rounds(at, work, text)
    if most_usd and work.rounds.spent_by(role) >= most_usd:
        _stuck(at, work, brief, f"{role} has used the ${most_usd:.2f} that its `max_cost_usd` allows.")


def _stuck(at: Cursor, work: Work, brief: Brief, text: str) -> None:
    policy = brief.policy or brief.role.policy
    outcome = ask_for_rounds(at, work, text, ANSWER_TO_RETRY, policy, who=brief.role.name)
    if brief.reviewing and isinstance(outcome, Rejected):  # another review would not change the work
        raise Returned(outcome.reason)


def _back_off(run: Run, key: str, failure: Failure, tries: int) -> None:
    """Pause the backend after a usage limit or a transient error. A bad configuration stops the run."""
    backend, now, paused = run.state.jobs[key].backend or "", datetime.now(UTC), run.throttle.paused_until
    if failure.kind is FailureKind.CONFIGURATION:
        raise Fault(f"the backend {backend} can't work: {failure.message}")
    if failure.kind in (FailureKind.USAGE_LIMIT, FailureKind.TRANSIENT):
        floor = now + timedelta(seconds=min(2 * 4 ** min(tries, 5), 600))
        default = now + _UNKNOWN_RESET if failure.kind is FailureKind.USAGE_LIMIT else floor
        paused[backend] = max(failure.retry_at or default, floor, paused.get(backend, now))
        run.ledger.record(Paused(backend=backend, until=paused[backend], reason=failure.kind))


def _count_failure(at: Cursor, work: Work, brief: Brief, failure: Failure, before: Failure | None) -> None:
    """Count a failed call. Returns if the role may be called again; a person may have to allow that first."""
    role, settings, failures = brief.role.name, at.run.settings, at.history.failures
    failures[role, failure.kind] += 1
    times = failures[role, failure.kind]
    match failure.kind:
        case FailureKind.CONFIGURATION | FailureKind.INTERRUPTED:
            return  # reaching this point means that a person has resumed the run
        case FailureKind.CONTEXT_OVERFLOW:
            if not brief.reviewing and (tier := stronger(settings, work.tier or brief.role.tier)):
                work.tier = tier
                return
            text = (
                f"context overflow: the task is too large for {role}'s context window. "
                "Split the task, or say what to leave out."
            )
        case FailureKind.INVALID_RESULT:
            if times == 1 or not before or before.kind is not failure.kind:
                return
            text = f"{role} gave an invalid result, even after it was asked to repair it: {failure.message}"
        case _:
            # Waiting for hours is worthwhile only if the role has no other failure policy.
            pauses = _MOST_PAUSES if (brief.policy or brief.role.policy) is Policy.ASK else 0
            if times <= (pauses if failure.kind is FailureKind.USAGE_LIMIT else settings.limits.fix_rounds):
                return
            how_often = "once" if times == 1 else f"{times} times"
            text = f"{role} failed ({failure.kind}): {failure.message}\nThis has happened {how_often}."
    failures[role, failure.kind] = 0
    _stuck(at, work, brief, text)
