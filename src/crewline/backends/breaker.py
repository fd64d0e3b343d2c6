"""A circuit breaker for each backend that has a fallback. All the runs of a repository share it."""

import time
from dataclasses import dataclass

from crewline.journal.journal import Journal
from crewline.model.calls import Failure, FailureKind
from crewline.model.crew import Crew

_SUCCEEDED = "well"
_NOT_THE_BACKENDS_FAULT = (FailureKind.CONTEXT_OVERFLOW, FailureKind.COST_LIMIT, FailureKind.INTERRUPTED)
_LASTING = (FailureKind.USAGE_LIMIT, FailureKind.CONFIGURATION)
"""Trying again won't help, so one such failure opens the breaker."""


@dataclass(frozen=True)
class Breakers:
    """Routes calls away from a backend that keeps failing.

    Each call is recorded as `_SUCCEEDED`, as the time until which to avoid the backend, or as an empty state:
    a failure that counts towards `limits.breaker_failures`.
    """

    crew: Crew
    journal: Journal

    def route(self, backend: str) -> str:
        """The backend to call: the first in the chain of fallbacks whose breaker is closed, or the last."""
        chain = [backend]
        while self._is_open(chain[-1]):
            fallback = self.crew.backend(chain[-1]).fallback
            if not fallback or fallback in chain:
                break
            chain.append(fallback)
        return chain[-1]

    def record_call(self, backend: str, failure: Failure | None) -> bool:
        """Record how a call ended. Returns whether the next call would go to a fallback."""
        if not self.crew.backend(backend).fallback or (failure and failure.kind in _NOT_THE_BACKENDS_FAULT):
            return False
        state = "" if failure else _SUCCEEDED
        if failure and failure.kind in _LASTING:
            default_end = time.time() + self.crew.settings.limits.breaker_s
            state = str(failure.retry_at.timestamp() if failure.retry_at else default_end)
        self.journal.share(f"breaker/{backend}", state)
        return self.route(backend) != backend

    def _is_open(self, backend: str) -> bool:
        """Whether to avoid the backend. When the time is up it is tried again, and one failure reopens it."""
        limits = self.crew.settings.limits
        if not self.crew.backend(backend).fallback:
            return False
        latest = self.journal.shared(f"breaker/{backend}", limits.breaker_failures)
        if not latest or latest[0][1] == _SUCCEEDED:
            return False
        (at, until), failures = latest[0], sum(state != _SUCCEEDED for _, state in latest)
        if until:
            return time.time() < float(until)
        return failures == limits.breaker_failures and time.time() < at + limits.breaker_s
