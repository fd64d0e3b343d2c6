"""Classifies the errors that a CLI reports. Never pass it tool output or the model's own words."""

import re
from datetime import UTC, datetime, timedelta

from crewline.backends.limits import reads_like_notice, reset_time
from crewline.model.calls import Failure, FailureKind

_LONG_WAIT = timedelta(minutes=5)
_MAX_MESSAGE = 2000
_STATUS = re.compile(r"(?:status(?: code)?|api error|http)\W{1,3}([45]\d\d)\b", re.IGNORECASE)
_OVERFLOW = re.compile(
    r"prompt is too long|context.(?:window|length|overflow)|maximum context|input is too long",
    re.IGNORECASE,
)
_BILLING = re.compile(
    r"credit balance|out of credits|insufficient.(?:quota|balance|credits|funds)|billing details"
    r"|quota exceeded\. check|spend cap",
    re.IGNORECASE,
)
_USAGE_LIMIT = re.compile(
    r"(?<!not your )(?<!not a )usage.limit|(?:exhausted|exceeded) your (?:daily|weekly|monthly) quota"
    r"|(?:daily|weekly|monthly) (?:quota|limit) (?:\w+ ){0,2}(?:reached|exceeded|exhausted)"
    r"|free usage exceeded|have no quota",
    re.IGNORECASE,
)
# Google's message for a daily quota also suggests a short wait and mentions billing. Both mislead.
_DAILY_QUOTA = re.compile(r"quota.{0,300}per.?day", re.IGNORECASE)
# Transient errors whose text also looks like a usage limit or a bad log-in.
_MISLEADING_TRANSIENT = re.compile(
    r"temporarily limiting requests|process is (?:refreshing|holding the refresh lock)", re.IGNORECASE
)
_RATE_LIMIT = re.compile(r"\brate.limit", re.IGNORECASE)
_LOG_IN = re.compile(
    r"unauthori[sz]ed|authenticat|api.key|not logged in|/login|(?:sign|log) in again"
    r"|token.{0,20}(?:expired|revoked)|missing environment variable",
    re.IGNORECASE,
)
_SETTINGS = re.compile(
    r"config|settings|unknown (?:option|argument)|unexpected argument|invalid value|usage:", re.IGNORECASE
)
_TRANSIENT = re.compile(
    r"rate.limit|too many requests|overloaded|high demand|at capacity|server.error|timed? ?out|connect"
    r"|network|socket|fetch failed|stream (?:closed|ended)|try again|temporar",
    re.IGNORECASE,
)


def is_long_wait(retry_at: datetime | None) -> bool:
    """Whether the wait is long enough to be a usage limit, and not a transient error."""
    return retry_at is not None and retry_at - datetime.now(UTC) > _LONG_WAIT


def provider_failure(
    message: str, log_in_advice: str, status: int | None = None, retry_at: datetime | None = None
) -> Failure:
    """Classify a model provider's error. `log_in_advice` is added if the credentials were refused."""
    message = " ".join(message[:_MAX_MESSAGE].split()) or "The agent reported an error with no message."
    if status is None and (quoted := _STATUS.search(message)):
        status = int(quoted[1])
    retry_at = retry_at or reset_time(message)

    if _MISLEADING_TRANSIENT.search(message):
        return Failure(kind=FailureKind.TRANSIENT, message=message, retry_at=retry_at)
    if _DAILY_QUOTA.search(message):
        reset = retry_at if is_long_wait(retry_at) else None
        return Failure(kind=FailureKind.USAGE_LIMIT, message=message, retry_at=reset)
    if retry_at is None and (
        (status == 402 and not _USAGE_LIMIT.search(message)) or _BILLING.search(message)
    ):
        return misconfigured(message, "Add credit to the account, or use another backend.")
    if (
        is_long_wait(retry_at)
        or _USAGE_LIMIT.search(message)
        or (reads_like_notice(message) and not _RATE_LIMIT.search(message))
    ):
        return Failure(kind=FailureKind.USAGE_LIMIT, message=message, retry_at=retry_at)
    if status is not None and (status in (408, 409, 429) or status >= 500):
        return Failure(kind=FailureKind.TRANSIENT, message=message, retry_at=retry_at)
    if status == 413 or _OVERFLOW.search(message):
        return Failure(kind=FailureKind.CONTEXT_OVERFLOW, message=message)
    if status in (401, 403) or _LOG_IN.search(message):
        return misconfigured(message, log_in_advice)
    if status == 404 or re.search(r"model.{0,80}not.(?:found|exist|supported)", message, re.IGNORECASE):
        return misconfigured(message, "Check the model's name and the provider's URL.")
    if _TRANSIENT.search(message):
        return Failure(kind=FailureKind.TRANSIENT, message=message, retry_at=retry_at)
    return Failure(kind=FailureKind.CRASH, message=message)


def lasting_refusal(message: str, log_in_advice: str) -> Failure | None:
    """The failure, if `message` reports a spent quota or balance that the CLI's own retries won't outlast."""
    failure = provider_failure(message, log_in_advice)
    if failure.kind is FailureKind.USAGE_LIMIT:
        return failure if failure.retry_at is None or is_long_wait(failure.retry_at) else None
    return failure if failure.kind is FailureKind.CONFIGURATION and _BILLING.search(message) else None


def start_failure(message: str, log_in_advice: str) -> Failure:
    """Classify the output of a CLI that exited before its first event."""
    if _SETTINGS.search(message) and not (_LOG_IN.search(message) or _MISLEADING_TRANSIENT.search(message)):
        return misconfigured(message, "Check the agent CLI's own settings, and that it is up to date.")
    return provider_failure(message, log_in_advice)


def misconfigured(message: str, remedy: str) -> Failure:
    return Failure(kind=FailureKind.CONFIGURATION, message=f"{message.rstrip('. ')}. {remedy}")


def process_failure(name: str, exit_code: int | None, output: str) -> Failure:
    """Describe a process that ended with neither a result nor an error event."""
    if exit_code is None:
        how = "was stopped"
    elif exit_code < 0:
        how = f"was killed by signal {-exit_code}"
    else:
        how = f"exited with code {exit_code}" if exit_code else "ended before it had finished"
    output_tail = output.strip()[-_MAX_MESSAGE:]
    message = f"{name} {how}: {output_tail}" if output_tail else f"{name} {how}."
    if exit_code in (126, 127):  # The shell's codes for a program that it can't find or run.
        return misconfigured(message, "Check the backend's `run` in .ai/crewline.yaml.")
    return Failure(kind=FailureKind.CRASH, message=message)
