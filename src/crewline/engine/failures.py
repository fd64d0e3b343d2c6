"""Calls a role until it gives a valid result, doing for each class of failure what that class needs."""

from datetime import UTC, datetime, timedelta

from crewline.engine.calls import backend_name, make_call
from crewline.engine.prompts import Request
from crewline.engine.scope import Scope
from crewline.engine.writes import note_writes
from crewline.model.calls import Failure, FailureKind
from crewline.model.casting import stronger
from crewline.model.errors import Fault
from crewline.model.events import Paused
from crewline.model.jobs import AgentOutcome
from crewline.model.policy import Policy

MOST_PAUSES = 48
_UNKNOWN_RESET = timedelta(minutes=15)
_NOT_A_ROUND = (FailureKind.USAGE_LIMIT, FailureKind.CONFIGURATION)


async def call(scope: Scope, request: Request) -> AgentOutcome:
    role, limits = request.role.name, scope.run.settings.limits
    failed: AgentOutcome | None = None
    most, policy = request.role.max_cost_usd, request.policy or request.role.policy
    while True:
        if not request.reviewing and scope.rounds.calls[role] >= limits.rounds:
            last = "".join(f"\nLast sent back because {each.text}" for each in scope.objections)
            scope.stuck(f"{role} has used all {limits.rounds} calls that `limits.rounds` allows.{last}")
        if most and round(scope.rounds.spent.get(role, 0), 9) >= most:
            scope.stuck(f"{role} has used the ${most:.2f} that its `max_cost_usd` allows.", policy, who=role)
        key = scope.key(role)
        scope.attempts[role] += 1
        recorded = scope.run.ledger.result(key, AgentOutcome)
        outcome = recorded or await make_call(scope, request, key, failed)
        scope.move(scope.base, outcome.commit)
        note_writes(scope, request.role, outcome)
        if not outcome.failure or outcome.failure.kind not in _NOT_A_ROUND:
            scope.rounds.calls[role] += 1
        spent = scope.rounds.spent[role] = scope.rounds.spent.get(role, 0) + (outcome.usage.cost_usd or 0)
        if most and round(spent, 9) > most:
            scope.run.ledger.warn(f"{role} went over its `max_cost_usd` of ${most:.2f}, within one call.")
        if not outcome.failure:
            return outcome
        if not outcome.falls_over:
            if not recorded:
                _hold_back(scope, request, outcome.failure, scope.run.ledger.jobs[key].backend)
            _bound(scope, request, outcome.failure, failed.failure if failed else None)
        failed = outcome


def _hold_back(scope: Scope, request: Request, failure: Failure, used: str | None) -> None:
    """Only for a failure of just now. After a resume, the provider is asked again at once."""
    run, backend, now = scope.run, used or backend_name(scope, request), datetime.now(UTC)
    if failure.kind is FailureKind.CONFIGURATION:
        raise Fault(f"the backend {backend} can't work: {failure.message}")
    if failure.kind in (FailureKind.USAGE_LIMIT, FailureKind.TRANSIENT):
        tries = scope.failures[f"{request.role.name}: {failure.kind}"]
        floor = now + timedelta(seconds=min(2 * 4 ** min(tries, 5), 600))
        default = now + _UNKNOWN_RESET if failure.kind is FailureKind.USAGE_LIMIT else floor
        until = run.paused[backend] = max(failure.retry_at or default, floor, run.paused.get(backend, now))
        run.ledger.record(Paused(backend=backend, until=until, reason=failure.kind))


def _bound(scope: Scope, request: Request, failure: Failure, before: Failure | None) -> None:
    role, settings = request.role.name, scope.run.settings
    source, policy = f"{role}: {failure.kind}", request.policy or request.role.policy
    scope.failures[source] += 1
    times = scope.failures[source]
    match failure.kind:
        case FailureKind.CONFIGURATION:
            return  # it stopped the run, and a person has resumed it
        case FailureKind.CONTEXT_OVERFLOW:
            if not request.reviewing and (tier := stronger(settings, scope.tier or request.role.tier)):
                scope.tier = tier
                return
            text = f"context overflow: the task is too large for {role}. Split it, or say what to leave out."
        case FailureKind.INVALID_RESULT:
            if times == 1 or not before or before.kind is not failure.kind:
                return
            text = f"{role} gave an invalid result, and again when asked to repair it: {failure.message}"
        case _:
            # Hours of pause are for those who have no other way to go on.
            pauses = MOST_PAUSES if policy is Policy.ASK else 0
            if times <= (pauses if failure.kind is FailureKind.USAGE_LIMIT else settings.limits.fix_rounds):
                return
            text = f"{role} failed ({failure.kind}): {failure.message}\nFailures like this: {times}."
    scope.failures[source] = 0
    scope.stuck(text, policy, who=role)
