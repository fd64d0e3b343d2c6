"""A circuit breaker for each backend that has a fallback. All the runs of a repository share it."""

import time

from crewline.engine.context import Run
from crewline.model.calls import Failure, FailureKind

_WELL = "well"
_NOT_ITS_FAULT = (FailureKind.CONTEXT_OVERFLOW, FailureKind.COST_LIMIT)


def route(run: Run, backend: str) -> str:
    """The backend to call: the first in the chain of fallbacks whose breaker is closed, or else the last."""
    chain = [backend]
    while _is_open(run, chain[-1]) and (after := run.crew.backend(chain[-1]).fallback) and after not in chain:
        chain.append(after)
    return chain[-1]


def record_call(run: Run, backend: str, failure: Failure | None) -> bool:
    """Tell the breaker how a call went. Gives whether the next call would now go elsewhere."""
    if not run.crew.backend(backend).fallback or (failure and failure.kind in _NOT_ITS_FAULT):
        return False
    state = _WELL
    if failure:
        # These won't pass by trying again, so one is enough.
        is_lasting = failure.kind in (FailureKind.USAGE_LIMIT, FailureKind.CONFIGURATION)
        until = (
            failure.retry_at.timestamp() if failure.retry_at else time.time() + run.settings.limits.breaker_s
        )
        state = str(until) if is_lasting else ""
    run.state.journal.share(f"breaker/{backend}", state)
    return route(run, backend) != backend


def _is_open(run: Run, backend: str) -> bool:
    """When an open breaker's time is up, one call tries the backend. A failure opens it again."""
    limits = run.settings.limits
    if not run.crew.backend(backend).fallback:
        return False
    latest = run.state.journal.shared(f"breaker/{backend}", limits.breaker_failures)
    if not latest or latest[0][1] == _WELL:
        return False
    (at, until), failures = latest[0], sum(state != _WELL for _, state in latest)
    if until:
        return time.time() < float(until)
    return failures == limits.breaker_failures and time.time() < at + limits.breaker_s
